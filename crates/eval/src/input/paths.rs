//! Paths into the workspace: existing ones of the right type, and fresh ones for outputs.

use verdict_judge::model::Role;
use verdict_text::{Words, listed};

use super::vocabulary::FILE_TYPES;
use super::wanted::Wanted;

const FILES: &str = "file filename filepath fname pathname path";
const FOLDERS: &str =
    "dir directory folder root cwd workdir dirpath dirname workspace repo repository";
const OUTPUTS: &str = "output out dest destination dst save new export to";

/// Paths for a property that wants one, likeliest first; none for any other property.
pub(super) fn candidates(wanted: &Wanted) -> Vec<String> {
    if !wants_path(wanted) {
        return Vec::new();
    }
    let is_folder = wants_folder(wanted);
    let types = file_types(wanted);
    let existing = existing_files(wanted, &types);
    let fresh = fresh_files(wanted, &types);
    let folders = vec![String::new(), "notes".to_owned()];
    let fresh_folder = vec![format!("{}-folder", fresh_stem(wanted))];
    let mut groups = match (is_folder, is_output(wanted)) {
        (true, true) if wanted.name.any("output out export save") => [folders, fresh_folder, fresh],
        (true, true) => [fresh_folder, folders, fresh],
        (true, false) if wanted.tool.role == Role::Remove => {
            [vec!["notes".to_owned()], existing, folders]
        }
        (true, false) => [folders, existing, fresh_folder],
        (false, true) => [fresh, existing, folders],
        (false, false) => [existing, folders, fresh],
    };
    // What another tool made or named, for one that takes in earlier output.
    let takes_output = wanted.tool.nouns.any("output result export backup")
        || wanted.tool.words.any("import restore");
    if takes_output && !is_output(wanted) {
        let makers = Words::of("export output backup pack");
        let named = wanted
            .setting
            .memory
            .recall(&Words::of("path"), &makers, &Words::default())
            .into_iter()
            .filter_map(|value| value.as_str().map(str::to_owned));
        let files = named.filter(|path| path.starts_with('/') && path.contains('.'));
        groups[0].splice(1..1, files.take(1));
    }

    let root = wanted.setting.workspace;
    let absolute = |path: &String| match path.starts_with('/') {
        true => path.clone(),
        false => format!("{root}/{path}").trim_end_matches('/').to_owned(),
    };
    let relative = |path: &String| if path.is_empty() { ".".to_owned() } else { path.clone() };
    let spellings: [&dyn Fn(&String) -> String; 2] =
        if prefers_relative(wanted) { [&relative, &absolute] } else { [&absolute, &relative] };
    // The best of each kind comes before the second best of any.
    let firsts = groups.iter().filter_map(|group| group.first());
    let mut paths: Vec<String> =
        firsts.clone().take(1).flat_map(|path| spellings.map(|spell| spell(path))).collect();
    paths.extend(groups[0].iter().skip(1).take(1).chain(firsts.clone().skip(1)).map(spellings[0]));
    paths.extend(groups.iter().flat_map(|group| group.iter().skip(1).take(4)).map(spellings[0]));
    paths.extend(firsts.skip(1).map(spellings[1]));
    paths
}

fn wants_path(wanted: &Wanted) -> bool {
    let name = &wanted.name;
    let is_other_path =
        ["json path", "x path", "dot notation", "key path", "url path", "api path", "endpoint"]
            .iter()
            .any(|phrase| wanted.says(phrase));
    let is_query = wanted.about.any("expression syntax") || wanted.description.contains("$.");
    let may_be_no_file = name.any("json x key url api") && name.ends_in("path");
    if (may_be_no_file && !wanted.about.has("file")) || (is_other_path && is_query) {
        return false;
    }
    if is_on_a_service(wanted) {
        return false;
    }
    if name.ends_in(FILES)
        || name.ends_in(FOLDERS)
        || (name.ends_in("name") && name.any("file folder directory"))
    {
        return !is_other_path || wanted.about.has("file");
    }
    let opening: Words = wanted.about.iter().take(10).collect();
    let may_be_path = "source src destination dest dst target input output image document doc \
        workbook template location from to pdf project database db spec notebook base vault uri";
    let is_described = opening.any("path filepath filename directory folder") && !is_other_path;
    let tool_is_about_files = wanted.tool.nouns.ends_in("file directory folder");
    let is_end_of_a_move = name.only("source src destination dest dst target from to");
    let is_bare = wanted.about.is_empty() && name.ends_in("workbook pdf notebook image");
    (name.ends_in(may_be_path) && is_described)
        || (tool_is_about_files && (is_end_of_a_move || name.only("name")))
        || is_bare
        || (wanted.says("path to") || wanted.says("absolute path"))
            && opening.has("path")
            && !name.ends_in("id content")
}

/// A repository or a file that has an owner, or lies in a project with an id, is not on this machine.
fn is_on_a_service(wanted: &Wanted) -> bool {
    let is_owned = wanted.siblings.any("owner org organization bucket")
        || wanted.siblings.contains_phrase(&Words::of("project id"));
    let is_a_route = wanted.about.any("endpoint") && wanted.name.only("path");
    (is_owned || is_a_route) && !wanted.about.joined(&wanted.name).any("local absolute disk")
}

fn wants_folder(wanted: &Wanted) -> bool {
    if wanted.name.any(FOLDERS)
        || (wanted.name.any("project base vault") && !wanted.name.has("file"))
    {
        return true;
    }
    if wanted.name.any("file filename filepath") || type_in(&wanted.name).is_some() {
        return false;
    }
    let opening: Words = wanted.about.iter().take(8).collect();
    let tool = wanted.tool;
    opening.any("directory folder root repository")
        || (!opening.has("file")
            && (tool.nouns.any("directory dir folder tree project repo repository codebase")
                || tool.words.any("search find list grep glob ls scan")))
}

fn is_output(wanted: &Wanted) -> bool {
    let tool = wanted.tool;
    let beside_an_output =
        wanted.siblings.any("output destination dest") && !wanted.name.any(OUTPUTS);
    if wanted.name.any("input source src template old from existing") || beside_an_output {
        return false;
    }
    let is_target = wanted.name.has("target") && wanted.siblings.any("source src");
    let whole_files = "file document doc workbook presentation notebook note directory folder dir \
        pdf image text database spreadsheet deck archive zip blank empty excel word docx xlsx csv json";
    let makes_a_file =
        tool.words.any("create write new make mkdir touch") && tool.nouns.ends_in(whole_files);
    let is_its_place = wanted.name.any(FOLDERS) && !tool.nouns.any("directory dir folder");
    wanted.name.any(OUTPUTS)
        || is_target
        || ((makes_a_file || tool.words.any("save export mkdir")) && !is_its_place)
        || ["to save", "to be created", "to create", "output file"]
            .iter()
            .any(|phrase| wanted.says(phrase))
}

fn prefers_relative(wanted: &Wanted) -> bool {
    let beside_a_root = wanted.siblings.any("repo vault project root folder directory")
        && !wanted.name.any(FOLDERS)
        && !wanted.name.any("project vault");
    !wanted.about.has("absolute")
        && (wanted.about.has("relative")
            || wanted.says("just the")
            || beside_a_root
            || wanted.name.ends_in("name"))
}

fn type_in(words: &Words) -> Option<&'static str> {
    types_in(words).next()
}

fn types_in(words: &Words) -> impl Iterator<Item = &'static str> {
    words.iter().filter_map(|word| {
        FILE_TYPES.iter().find(|(names, _)| listed(names, word)).map(|row| row.1)
    })
}

/// The nearest mention wins: the property, then the tool, then the server.
pub(super) fn file_types(wanted: &Wanted) -> Vec<&'static str> {
    let tool = wanted.tool;
    let server = wanted.setting.server;
    // In `convert_to_pdf` the PDF is the output, and says nothing of the input.
    let to = tool.words.iter().position(|word| listed("to as", word));
    let (before, after): (Words, Words) = match to {
        Some(at) => (tool.words.iter().take(at).collect(), tool.words.iter().skip(at).collect()),
        None => (tool.words.clone(), Words::default()),
    };
    let made = if is_output(wanted) { after } else { Words::default() };
    let opening: Words = wanted.about.iter().take(24).collect();
    let documents =
        types_in(server).filter(|kind| listed("xlsx pptx docx pdf ipynb md db duckdb", kind));
    let edits_text = wanted.siblings.has("old") && wanted.siblings.any("string str text");
    // "Database" alone means SQLite, unless another engine is named anywhere near.
    let near = [&wanted.name, &wanted.about, &tool.words, &tool.summary, server];
    let is_duckdb = near
        .iter()
        .find(|words| words.any("duckdb sqlite"))
        .is_some_and(|words| !words.has("sqlite"));
    let mut types: Vec<&str> = Vec::new();
    let mentions = types_in(&wanted.name)
        .chain(types_in(&made))
        .chain(types_in(&opening))
        .chain(documents)
        .chain(types_in(&before))
        .chain(types_in(server))
        .chain((before.has("file") || edits_text).then_some("txt"))
        .chain(
            types_in(&tool.summary.iter().take(14).collect())
                .filter(|_| to.is_none())
                .collect::<Vec<_>>(),
        );
    for kind in mentions.chain(["txt", "md", "json", "py", "csv", "png", "pdf"]) {
        let kind = if kind == "db" && is_duckdb { "duckdb" } else { kind };
        if !types.contains(&kind) {
            types.push(kind);
        }
    }
    types
}

fn existing_files(wanted: &Wanted, types: &[&str]) -> Vec<String> {
    let sample = |kind: &&str| {
        if *kind == "openapi" { "openapi.json".to_owned() } else { format!("sample.{kind}") }
    };
    let mut files: Vec<String> = types.iter().map(sample).collect();
    let root = format!("{}/", wanted.setting.workspace);
    let made = wanted.setting.memory.files_made().filter_map(|path| path.strip_prefix(&root));
    let (alike, others): (Vec<&str>, Vec<&str>) = made.partition(|path| path.ends_with(types[0]));
    // A tool that imports or restores wants what another exported.
    let place = usize::from(!wanted.tool.words.any("import restore"));
    files.splice(
        place..place,
        alike.into_iter().take(1).chain(others.into_iter().take(1)).map(str::to_owned),
    );
    if wanted.tool.words.any("add stage") && wanted.siblings.any("repo repository") {
        files.insert(0, "untracked.txt".to_owned());
    }
    files
}

fn fresh_files(wanted: &Wanted, types: &[&str]) -> Vec<String> {
    let stem = fresh_stem(wanted);
    types.iter().take(4).map(|kind| format!("{stem}.{}", kind.replace("openapi", "json"))).collect()
}

fn fresh_stem(wanted: &Wanted) -> String {
    let words = wanted.tool.words.iter().filter(|word| word.is_ascii()).take(4);
    format!("new-{}", words.collect::<Vec<_>>().join("-"))
}
