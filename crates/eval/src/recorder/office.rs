//! What can be read in a Word, Excel or PowerPoint file.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use verdict_record::Sheet;
use verdict_text::{pattern, start_of};

const MOST_PARTS: usize = 200;
const MOST_PART_BYTES: u64 = 1 << 20;

/// Its text, then each value of an attribute once, since names, colours and ranges stand there.
pub(super) fn office_text(bytes: &[u8]) -> Option<String> {
    let is_content = pattern!(
        r"^(?:word/(?:document|footnotes|endnotes|comments)|docProps/core",
        r"|xl/(?:workbook|sharedStrings|styles|worksheets/sheet|tables/table|charts/chart)",
        r"|ppt/(?:slides/slide|notesSlides/notes|charts/chart))[^/]*\.xml$"
    );
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let (mut text, mut values) = (String::new(), BTreeSet::new());
    for at in 0..archive.len().min(MOST_PARTS) {
        let part = archive.by_index(at).ok()?;
        if !is_content.is_match(&part.name().ok()?) || text.len() as u64 > MOST_PART_BYTES {
            continue;
        }
        let xml = std::io::read_to_string(part.take(MOST_PART_BYTES)).ok()?;
        let attributes = pattern!(r#"="([^"/<]{3,80})""#).captures_iter(&xml).take(5000);
        values.extend(attributes.map(|found| found[1].to_owned()));
        let lines = pattern!(r"</(?:w:p|a:p|si|c|dc:[a-z]+)>").replace_all(&xml, "\n");
        text += &pattern!(r"<[^>]*>").replace_all(&lines, "");
        text += "\n";
    }
    let values = values.into_iter().collect::<Vec<_>>().join("\n");
    (!text.is_empty()).then(|| (text + &values).replace("&apos;", "'").replace("&quot;", "\""))
}

pub(super) fn first_sheet(bytes: &[u8]) -> Option<Sheet> {
    const MOST_CELLS: usize = 300;
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut part = |name: &str| {
        std::io::read_to_string(archive.by_name(name).ok()?.take(MOST_PART_BYTES)).ok()
    };
    let plain = |xml: &str| start_of(&pattern!(r"<[^>]*>").replace_all(xml, ""), 100).to_owned();
    let workbook = part("xl/workbook.xml")?;
    let name = pattern!(r#"<sheet [^>]*name="([^"]*)""#).captures(&workbook)?[1].to_owned();
    let shared = part("xl/sharedStrings.xml").unwrap_or_default();
    let shared: Vec<_> = pattern!(r"(?s)<si>.*?</si>").find_iter(&shared).collect();
    let sheet = part("xl/worksheets/sheet1.xml")?;
    let cells =
        pattern!(r#"(?s)<c r="([A-Z]{1,3}[0-9]{1,7})"([^>/]*)>(.*?)</c>"#).captures_iter(&sheet);
    let cells = cells.filter_map(|cell| {
        let text = match cell[2].contains(r#"t="s""#) {
            true => plain(shared.get(plain(&cell[3]).parse::<usize>().ok()?)?.as_str()),
            false => plain(&cell[3]),
        };
        (!text.is_empty()).then(|| (cell[1].to_owned(), text))
    });
    Some(Sheet { name, cells: cells.take(MOST_CELLS).collect() })
}
