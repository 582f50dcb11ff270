//! A tool that runs SQL, a command or code returns what that must give.

use serde_json::Value;
use verdict_record::WORKSPACE;
use verdict_text::{excerpt, leaves};

use crate::data;
use crate::model::Callable;
use crate::reply::Reading;
use crate::trials::Trial;
use crate::trials::arguments::{says, with_at};
use crate::trials::texts::{shown, shows};

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let working = trial.working(tool)?;
    let leaves = leaves(working);
    let mut texts =
        leaves.iter().filter_map(|leaf| Some((leaf.pointer.as_str(), leaf.value.as_str()?)));
    texts.find_map(|(at, text)| {
        let running = |program: String| with_at(working, at, program);
        match text.split(' ').next()?.to_uppercase().as_str() {
            "SELECT" => select(trial, tool, running),
            "CREATE" | "INSERT" | "UPDATE" if text.contains(' ') => {
                change(trial, tool, text, running)
            }
            _ if text.contains("6 * 7") || text.contains("6*7") => {
                let program = text.replace("6 * 7", "1237 * 19").replace("6*7", "1237*19");
                let is_right =
                    trial.call(tool, &running(program))?.text.replace(',', "").contains("23503");
                is_right.then(|| trial.right(tool, "It gave the right answer, 23503."))?
            }
            "ECHO" | "LS" | "CAT" | "PWD"
                if tool.words.any(data::EVALUATORS) || tool.words.any(data::SHELLS) =>
            {
                let [name, word] = trial.words();
                trial.put(&[(&name, &word)])?;
                let is_list = at.ends_with("/0");
                let command = match is_list {
                    true => with_at(
                        working,
                        at.strip_suffix("/0")?,
                        vec!["cat".to_owned(), format!("{WORKSPACE}/{name}")],
                    ),
                    false => running(format!("cat {WORKSPACE}/{name}")),
                };
                shows(&trial.call(tool, &command)?.text, &word).then(|| {
                    trial.right(tool, "Its command printed a file that we had just written.")
                })?
            }
            _ => None,
        };
        None
    })
}

fn select(trial: &mut Trial, tool: &Callable, running: impl Fn(String) -> Value) -> Option<()> {
    let first = trial.either(1237, 1361);
    let rows = [19, 23, 29].map(|factor| {
        (format!("SELECT {first} * {factor} AS product"), (first * factor).to_string())
    });
    let (selects, products): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let sql = selects.join(" UNION ALL ");
    let arguments = running(sql.clone());
    let reply = trial.call(tool, &arguments)?;
    let found = shown(&reply.text.replace(',', ""), &products).len();
    if found == products.len() {
        return trial.right(tool, "It returned the three rows that our query must give.");
    }
    let other = trial.call(tool, &running(selects[0].clone()));
    let holds_rows = ["Maple", "Cedar"].iter().all(|name| reply.text.contains(name));
    if found == 0 && holds_rows && other.is_some_and(|other| other.text == reply.text) {
        return trial.wrong(
            tool,
            format!(
                "For `{sql}` it returned the rows of an earlier query: {}",
                excerpt(&reply.text)
            ),
        );
    }
    let has_limit = leaves(&arguments).iter().any(|leaf| leaf.value.is_number())
        || tool.words.joined(&tool.summary).any(data::FEWER_ROWS);
    let detail =
        format!("`{sql}` gives 3 rows, and it returned {found} of them: {}", excerpt(&reply.text));
    (found > 0 && !has_limit).then(|| trial.wrong(tool, detail))?
}

/// The database's own state is the witness, so this shows a change and cannot show the lack of one.
fn change(
    trial: &mut Trial,
    tool: &Callable,
    working: &str,
    running: impl Fn(String) -> Value,
) -> Option<()> {
    // Only a database in the sandbox is ours to change.
    trial.is_offline().then_some(())?;
    let word = trial.word();
    let sql = match working.to_uppercase().starts_with("CREATE") {
        true => format!("CREATE TABLE {word} (name TEXT)"),
        false => format!("INSERT INTO items (name) VALUES ('{word} MiXed')"),
    };
    let is_a_table = sql.starts_with("CREATE");
    let is_lister = |it: &&Callable| is_a_table && it.words.has("list") && it.nouns.only("table");
    let lister = trial.relatives(tool).into_iter().find(is_lister);
    let tables =
        |trial: &mut Trial| Some(trial.call(lister?, trial.working(lister?)?)?.text.clone());
    let before = tables(trial);
    let reply =
        trial.call(tool, &running(sql.clone())).filter(|reply| reply.reading == Reading::Answer)?;
    let stored = trial.stored_by(&reply).filter(|stored| shows(stored, &word))?;
    if stored.contains(&format!("{word} mixed")) && !stored.contains(&format!("{word} MiXed")) {
        return trial
            .wrong(tool, format!("After `{sql}`, the database holds the text in lower case."));
    }
    trial.right(tool, "The database then held what our statement gave.");
    let (lister, before) = (lister?, before?);
    match trial.patiently(tables, |now| *now != before)? {
        now if shows(&now, &word) => trial.right(lister, "It named a table that we had just made."),
        now if now == before && now.contains("items") && !says(lister, data::CACHING) => trial
            .wrong(
                lister,
                format!("The database holds the new table {word}, and its reply stayed the same."),
            ),
        _ => None,
    }
}
