//! One camp's stance on one item.

use crate::rules;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stance {
    #[default]
    None,
    Agrees,
    Rejects,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    voices: f64,
    support: f64,
    reached: Stance,
}

impl Tally {
    /// Takes the next answer, oldest account first. The first clear lead stands.
    pub fn add(&mut self, value: f64, voice: f64) {
        let open = self.reached == Stance::None && self.voices < rules::SEATS;
        self.voices += voice;
        self.support += voice * value;
        let lead = 2.0 * self.support - self.voices;
        if open && lead.abs() >= rules::MIN_LEAD.max(rules::CLEAR * self.voices.sqrt()) {
            self.reached = if lead > 0.0 { Stance::Agrees } else { Stance::Rejects };
        }
    }

    /// Later voices can withhold their elders' praise. They cannot turn anything into praise.
    pub fn stance(&self) -> Stance {
        match self.reached {
            Stance::Agrees if self.support < rules::MIN_SUPPORT * self.voices => Stance::None,
            reached => reached,
        }
    }
}
