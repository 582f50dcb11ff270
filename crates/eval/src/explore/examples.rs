//! Making the calls that a profile gives, before any of our own.

use super::Explorer;
use super::findings::Success;
use crate::callable::Kind;
use crate::error::Halt;
use crate::input::Origin;
use crate::profile::Example;
use crate::rig::Rig;

/// The example that a call repeats, if it is one.
pub(super) fn example_for<'a>(
    rig: &'a Rig,
    tool: &str,
    arguments: &serde_json::Value,
) -> Option<&'a Example> {
    let mut examples = rig.request.profile.iter().flat_map(|profile| &profile.examples);
    examples.find(|example| example.tool == tool && example.arguments == *arguments)
}

impl Explorer<'_> {
    /// `order` holds the tools that may be called. Returns the successes that were proven.
    pub(super) fn try_examples(&mut self, order: &[usize]) -> Result<Vec<(usize, Success)>, Halt> {
        let mut proven = Vec::new();
        for example in self.stage.rig().request.profile.iter().flat_map(|profile| &profile.examples)
        {
            let is_named = |index: &&usize| {
                self.tools[**index].kind == Kind::Tool && self.tools[**index].name == example.tool
            };
            let Some(&index) = order.iter().find(is_named) else { continue };
            // Most of the time stays for our own calls, so that examples cannot crowd a tool out.
            if self.findings[index].is_closed() || self.stage.rig().has_spent(0.2) {
                continue;
            }
            self.example = Some(example);
            let performed = self.attempt(index, &example.arguments, Origin::Schema);
            self.example = None;
            let performed = performed?;
            if performed.proof.is_some() {
                proven.push((index, Success::plain(performed.call, performed.proof)));
            }
        }
        Ok(proven)
    }

    /// An example's proof outweighs a later success with none, unless that showed the reply to be canned.
    pub(super) fn credit(&mut self, proven: Vec<(usize, Success)>) {
        for (index, success) in proven {
            let present = self.findings[index].success.as_mut();
            if let Some(present) =
                present.filter(|present| present.proof.is_none() && !present.is_constant)
            {
                *present = success;
            }
        }
    }
}
