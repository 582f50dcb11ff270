//! What comes out: where each rater stands, and what the camps make of each item.

/// Where a rater stands on what divides the camps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Place {
    /// Its sign is the side that the rater leans to.
    pub factor: f64,
    /// Whether the leaning is clear enough to make the rater one of that camp.
    pub in_camp: bool,
}

impl Place {
    pub(crate) fn side(self) -> usize {
        usize::from(self.factor > 0.0)
    }
}

/// What the camps make of one item. The two counts are of camps, never of people.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Outcome {
    pub agreeing: u8,
    pub rejecting: u8,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fit {
    /// Two, or none while the founders show no divide.
    pub camps: u8,
    /// For each rater, in the order given. `None` where too little is known.
    pub places: Vec<Option<Place>>,
    /// For each item up to the highest that was rated.
    pub outcomes: Vec<Outcome>,
}
