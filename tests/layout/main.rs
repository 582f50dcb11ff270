#![cfg(test)]

mod modules;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use modules::{Crate, rust_files};
use regex::Regex;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../crates");

/// Each use that lies on a cycle. Within a folder, its own `mod.rs` counts as one module, and each
/// file or inner folder as another.
fn cycles(source: &Path) -> Vec<String> {
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (user, used) in Crate::read(source).uses().filter(|(user, used)| *user != used) {
        let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
        let name = |path: &[String]| {
            [&path[..shared], &[path.get(shared).map_or("mod", String::as_str).to_owned()]]
                .concat()
                .join("/")
        };
        uses.entry(name(user)).or_default().insert(name(&used));
    }
    let leads_to = |from: &String, goal: &String| {
        let (mut seen, mut left) = (BTreeSet::new(), vec![from]);
        while let Some(next) = left.pop() {
            left.extend(uses.get(next).into_iter().flatten().filter(|used| seen.insert(*used)));
        }
        seen.contains(goal)
    };
    let pairs = uses.iter().flat_map(|(user, used)| used.iter().map(move |used| (user, used)));
    pairs
        .filter(|(user, used)| leads_to(used, user))
        .map(|(user, used)| format!("{user} -> {used}"))
        .collect()
}

#[test]
fn modules_depend_one_way_in_every_crate() {
    let crates: Vec<_> = fs::read_dir(CRATES).unwrap().map(|entry| entry.unwrap()).collect();
    assert!(crates.len() > 10);
    let found = crates.iter().map(|one| (one.file_name(), cycles(&one.path().join("src"))));
    let found: Vec<_> = found.filter(|(_, cycles)| !cycles.is_empty()).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let cycles_with = |last: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("b")).unwrap();
        for (name, text) in [
            ("lib.rs", "mod a; mod b; pub use a::A;"),
            ("a.rs", "use crate::b::B; pub struct A(B);"),
            ("b/mod.rs", "mod inner; pub use inner::*;"),
            ("b/inner.rs", &format!("pub struct B; {last}")),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        cycles(folder.path())
    };
    for last in [
        "use crate::A;",
        "fn f(_: super::super::a::A) {}",
        "use crate::{a::{self}}; fn f(_: a::A) {}",
        "fn f() { assert!(crate::a::A::ok()); }",
    ] {
        assert_eq!(cycles_with(last), ["a -> b", "b -> a"], "{last}");
    }
    assert_eq!(cycles_with("#[cfg(test)] mod tests { use crate::A; }"), [""; 0]);
}

#[test]
fn the_judge_keeps_its_word_lists_and_patterns_in_its_data() {
    let inline =
        Regex::new(r#"pattern!|Regex::new|(\.any|\.only|\.ends_in|listed)\(\s*"[^"]* "#).unwrap();
    let source = Path::new(CRATES).join("judge/src");
    let mut files = rust_files(&source);
    files.retain(|file| !file.starts_with(source.join("data")) && !file.ends_with("tests.rs"));
    assert!(files.len() > 50);
    files.retain(|file| inline.is_match(&fs::read_to_string(file).unwrap()));
    assert!(files.is_empty(), "{files:#?}");
}
