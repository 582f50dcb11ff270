//! The workspace files that a call names.

use serde_json::Value;
use verdict_record::WORKSPACE;
use verdict_text::{leaves, strings};

use crate::data;

pub fn names_the_workspace(arguments: &Value) -> bool {
    strings(arguments).any(|text| text.contains(WORKSPACE)) || !paths_named(arguments).is_empty()
}

pub fn paths_named(arguments: &Value) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for text in leaves(arguments).iter().filter_map(|leaf| leaf.value.as_str()) {
        let inside = text
            .trim_start_matches("file://")
            .strip_prefix(WORKSPACE)
            .and_then(|rest| rest.strip_prefix('/'));
        let path = inside
            .or(data::OUR_FILE_NAME.is_match(text).then_some(text))
            .filter(|rest| !rest.is_empty() && !rest.contains(".."));
        paths.extend(
            path.map(|rest| format!("{WORKSPACE}/{rest}")).filter(|path| !paths.contains(path)),
        );
    }
    paths.truncate(6);
    paths
}
