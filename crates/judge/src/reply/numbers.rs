//! The numbers that a reply may be stating.

use crate::data;

const MOST_NUMBERS: usize = 200;

/// As written, with a comma parting two numbers.
pub(crate) fn numbers_in(text: &str) -> impl Iterator<Item = f64> {
    data::NUMBER.find_iter(text).take(MOST_NUMBERS).filter_map(|it| it.as_str().parse().ok())
}

/// Also with a comma marking the decimals, or grouping the thousands.
pub(crate) fn possible_numbers(text: &str) -> Vec<f64> {
    let spellings = [text.to_owned(), text.replace(',', "."), text.replace(',', "")];
    spellings.iter().flat_map(|text| numbers_in(text)).collect()
}
