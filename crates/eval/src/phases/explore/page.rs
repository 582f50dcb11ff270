//! Bringing a browser to the page that a tool needs.

use verdict_judge::model::Role;
use verdict_judge::model::page::{self, Element};
use verdict_record::BROWSER;
use verdict_text::{Words, edit_leaves};

use super::explorer::Explorer;
use crate::error::Halt;
use crate::scenario::{ScriptCall, page_openers};

impl Explorer<'_> {
    /// Opens the sample page afresh and reads it, so that the references to its elements hold.
    pub(super) fn prepare_page_for(&mut self, index: usize) -> Result<(), Halt> {
        let tool = &self.tools[index];
        if !self.runner.context.world.provided.has(BROWSER)
            || page::navigates(tool)
            || !self.session.is_usable()
        {
            return Ok(());
        }
        let openers: Vec<_> = page_openers(self.tools, &self.script).cloned().collect();
        let has_only_read = self
            .history
            .iter()
            .rev()
            .take_while(|call| openers.iter().all(|it| it.tool != call.tool));
        let is_open = has_only_read.clone().count() < self.history.len()
            && has_only_read.into_iter().all(|call| self.tools[call.tool].role == Role::Read);
        if !is_open {
            openers.iter().try_for_each(|step| self.repeat_step(step))?;
        }
        match () {
            () if tool.words.has("dialog") => self.click(page::ASK),
            // With no element of its own, it answers a file chooser that is open.
            () if tool.words.has("upload")
                && tool
                    .shape()
                    .properties()
                    .iter()
                    .all(|it| !page::takes_an_element(&Words::of(&it.name))) =>
            {
                self.click(page::PHOTO)
            }
            () => Ok(()),
        }
    }

    fn click(&mut self, element: Element) -> Result<(), Halt> {
        let clicks =
            |step: &&ScriptCall| step.is_best && self.tools[step.tool].words.ends_in("click");
        let Some(mut step) = self.script.iter().find(clicks).cloned() else { return Ok(()) };
        let reference = self.memory.element(element.label);
        edit_leaves(&mut step.arguments, &mut |key, value| {
            if page::takes_an_element(&Words::of(key)) {
                let is_a_selector = value.as_str().is_some_and(|it| it.starts_with('#'));
                *value = reference
                    .clone()
                    .filter(|_| !is_a_selector)
                    .unwrap_or_else(|| format!("#{}", element.id).into());
            }
        });
        self.repeat_step(&step)
    }
}
