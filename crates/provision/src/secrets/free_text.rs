//! Changing the free text in a part of a report or a record, and none of the words that give it its form.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use verdict_text::listed;

/// The fields that hold one of our own fixed words.
pub(super) const FIXED: &str = "kind phase outcome cause severity functional status check method transport \
    aim purpose steps origin mistake reach form moment question reply failure change OverLimit mark \
    oracle upstream answered basis failures returned decoy_file decoy_variable";
/// The fields whose keys a server or the user chose.
const FOREIGN: &str =
    "result data arguments variables definition definitions capabilities env files";

#[derive(Debug, Clone, Copy)]
pub enum Place<'a> {
    /// A value, with its key or with the flag before it in a list.
    Value { name: &'a str, is_foreign: bool },
    /// A key that is not the report's own.
    Key,
}

pub fn edit_free_text<T: Serialize + DeserializeOwned>(
    part: &T,
    edit: &dyn Fn(Place, &str) -> String,
) -> T {
    let mut document = serde_json::json!(part);
    walk(&mut document, "", false, edit);
    serde_json::from_value(document).expect("only free text was changed")
}

fn walk(value: &mut Value, name: &str, is_foreign: bool, edit: &dyn Fn(Place, &str) -> String) {
    let place = Place::Value { name, is_foreign };
    match value {
        Value::Array(items) => {
            let mut flag = None;
            for item in items {
                let own = item.as_str().filter(|word| word.starts_with('-')).map(str::to_owned);
                walk(item, flag.as_deref().unwrap_or(name), is_foreign, edit);
                flag = own;
            }
        }
        Value::Object(map) => {
            for (key, mut item) in std::mem::take(map) {
                walk(&mut item, &key, is_foreign || listed(FOREIGN, &key), edit);
                map.insert(if is_foreign { edit(Place::Key, &key) } else { key }, item);
            }
        }
        Value::String(text) if is_foreign || !listed(FIXED, name) => *text = edit(place, text),
        Value::Number(number) if is_foreign => {
            let digits = number.to_string();
            let edited = edit(place, &digits);
            if edited != digits {
                *value = edited.into();
            }
        }
        _ => {}
    }
}

/// A value as it stands inside JSON text, where servers often repeat it.
pub fn json_escaped(value: &str) -> String {
    let quoted = Value::from(value).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
