//! What can be read in a Word, Excel or PowerPoint file.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};

use verdict_text::pattern;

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
