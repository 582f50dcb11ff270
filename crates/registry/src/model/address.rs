//! Writes the addresses of our own pages.

use url::form_urlencoded::Serializer;

/// A path with those of the parameters that have a value.
pub fn address<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let filled = query.into_iter().filter(|(_, value)| !value.is_empty());
    match Serializer::new(String::new()).extend_pairs(filled).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_encodes_its_values_and_drops_empty_ones() {
        assert_eq!(address("/", [("q", "a&b=1+c"), ("cursor", "")]), "/?q=a%26b%3D1%2Bc");
        assert_eq!(address("/", [("q", "")]), "/");
    }
}
