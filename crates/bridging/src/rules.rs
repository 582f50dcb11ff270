//! Every number in the model.

/// One factor has two signs.
pub const CAMPS: u8 = 2;

/// An account counts once it is this old and has this many ratings.
pub const MIN_AGE_DAYS: i64 = 14;
pub const MIN_RATINGS: usize = 10;

/// The oldest accounts that count. Each has a whole voice, and they alone are factorised.
pub const FOUNDERS: usize = 40;
/// The factorisation leaves out an item with fewer ratings.
pub const MIN_ITEM_RATINGS: usize = 5;
/// The weights of the mean squares of the intercepts and of the factors, in the loss.
pub const INTERCEPT_PENALTY: f64 = 0.15;
pub const FACTOR_PENALTY: f64 = 0.03;
/// There are camps only if this share of the founders is clearly in one.
pub const FOUNDERS_IN_CAMPS: f64 = 1.0 / 3.0;

/// The later sign-ups of one week share this many voices, at most one each.
pub const VOICES_A_WEEK: f64 = 10.0;
/// A week's sign-ups join no camp unless this share of them is clearly in one.
pub const WEEK_IN_CAMPS: f64 = 1.0 / 3.0;

/// An item tells the camps apart once each has given it this many voices.
pub const TELLING_VOICES: f64 = 2.0;
/// A leaning or a lead is clear at this many standard errors from chance.
pub const CLEAR: f64 = 2.0;
/// A member answers as the model expects of them at least this often.
pub const MIN_PREDICTED: f64 = 0.66;

/// A camp takes a stance when one answer leads by this many voices, and clearly.
pub const MIN_LEAD: f64 = 4.0;
/// A camp that has no stance after this many voices is divided, whoever comes later.
pub const SEATS: f64 = 20.0;
/// To agree, a camp's mean answer over all its voices must also reach this.
pub const MIN_SUPPORT: f64 = 0.7;
