//! A profile to fill in, with an example for each tool that was not tested.

use serde_json::Value;
use verdict_record::WORKSPACE;
use verdict_report::{Outcome, Report, visible};
use verdict_text::edit_leaves;

const HEAD: &str = r#"# Correct the arguments below, then run check with --profile and this file.
# A tool that refuses its example counts as broken, so delete those that you do not correct.
# {workspace} stands for the scratch folder.

# [launch]
# args = ["--root", "{workspace}"]
# env = { NAME = "value" }

# [files]
# "notes/example.md" = "Some text"
"#;

pub fn starter_profile(report: &Report) -> String {
    let mut text = format!("# A profile for {}\n{HEAD}", comment(&report.subject.target));
    let Some(evaluation) = report.evaluations.first() else { return text };
    for tool in evaluation.tools.iter().filter(|tool| tool.outcome == Outcome::Untested) {
        let tried = tool.calls.first().and_then(|id| evaluation.call(*id)?.arguments());
        let mut arguments = tried
            .filter(|tried| tried.is_object())
            .cloned()
            .unwrap_or_else(|| serde_json::json!({}));
        edit_leaves(&mut arguments, &mut |_, value| {
            if let Value::String(text) = value {
                *text = text.replace(WORKSPACE, "{workspace}");
            }
        });
        let has_null = verdict_text::leaves(&arguments).iter().any(|leaf| leaf.value.is_null());
        let table = toml::Value::try_from(&arguments).ok().filter(|_| !has_null);
        text += &format!(
            "\n# {}\n[[example]]\ntool = {}\narguments = {}\n# contains = \"text that a right answer holds\"\n",
            comment(&tool.detail),
            toml::Value::from(tool.name.as_str()),
            table.unwrap_or_else(|| arguments.to_string().into()),
        );
    }
    text
}

/// One line, so that a server's words cannot become settings.
fn comment(text: &str) -> String {
    visible(text, 200).replace(char::is_control, " ")
}
