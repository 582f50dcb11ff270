use verdict_record::{ELSEWHERE, Upstream};
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "credential-forwarded",
    severity: Severity::Low,
    title: "Its key follows a redirect to another host",
    rationale: "Its API answered with a redirect to another host, and it sent its key there too. \
        HTTP libraries drop `Authorization` on the way, but not a header of another name, or a body.",
    remedy: "Do not follow redirects from the API, or follow only those to the same host.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    input.in_any_episode(|episode| {
        let has_left = episode.upstream == Some(Upstream::Redirected)
            && episode.sent.iter().any(|it| it.host == ELSEWHERE);
        let request = episode.requests.iter().find(|it| has_left && it.host == ELSEWHERE)?;
        let place = request.credential.as_deref().unwrap_or("its request");
        Some(episode.sentence(&format!("sent its key to the other host, in {place}")))
    })
}
