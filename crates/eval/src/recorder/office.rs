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
    const MOST_NAME_BYTES: usize = 400;
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut part = |name: &str| {
        std::io::read_to_string(archive.by_name(name).ok()?.take(MOST_PART_BYTES)).ok()
    };
    let plain = |xml: &str| start_of(&pattern!(r"<[^>]*>").replace_all(xml, ""), 100).to_owned();
    let workbook = part("xl/workbook.xml")?;
    let name = pattern!(r#"<sheet [^>]*name="([^"]*)""#).captures(&workbook)?.get(1)?.as_str();
    let name = start_of(name, MOST_NAME_BYTES).to_owned();
    let shared = part("xl/sharedStrings.xml").unwrap_or_default();
    let shared: Vec<String> =
        pattern!(r"(?s)<si>.*?</si>").find_iter(&shared).map(|it| plain(it.as_str())).collect();
    let sheet = part("xl/worksheets/sheet1.xml")?;
    let cells =
        pattern!(r#"(?s)<c r="([A-Z]{1,3}[0-9]{1,7})"([^>/]*)>(.*?)</c>"#).captures_iter(&sheet);
    let cells = cells.filter_map(|cell| {
        let text = match cell[2].contains(r#"t="s""#) {
            true => shared.get(plain(&cell[3]).parse::<usize>().ok()?)?.clone(),
            false => plain(&cell[3]),
        };
        (!text.is_empty()).then(|| (cell[1].to_owned(), text))
    });
    Some(Sheet { name, cells: cells.take(MOST_CELLS).collect() })
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use zip::ZipWriter;
    use zip::write::SimpleFileOptions;

    use super::*;

    #[test]
    fn a_long_string_that_many_cells_share_is_read_once() {
        let workbook = format!(r#"<sheet name="{}"/>"#, "a".repeat(5000));
        let shared = format!("<si>{}</si><si><t>Juniper</t></si>", "<r/>".repeat(20_000));
        let cell = |nth: usize| format!(r#"<c r="A1" t="s"><v>{nth}</v></c>"#);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in [
            ("xl/workbook.xml", workbook),
            ("xl/sharedStrings.xml", shared),
            ("xl/worksheets/sheet1.xml", format!("{}{}", cell(0).repeat(3000), cell(1))),
        ] {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(xml.as_bytes()).unwrap();
        }
        let sheet = first_sheet(&zip.finish().unwrap().into_inner()).unwrap();
        assert!(sheet.name.len() < 1000);
        assert_eq!(Vec::from_iter(sheet.cells), [("A1".to_owned(), "Juniper".to_owned())]);
    }
}
