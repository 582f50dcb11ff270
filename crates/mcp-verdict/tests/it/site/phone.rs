//! Choosing between servers on a phone.

use super::browser::Browser;
use crate::published::Published;

#[test]
fn servers_are_ticked_by_a_word_and_compared_under_row_names_that_stay_in_view() {
    let (published, browser) = (Published::new(), Browser::start());
    browser.open(&published.serving.base).on_a_phone(|| {
        for row in 1..=4 {
            browser.tap(&format!("(//tbody//span[.='Compare'])[{row}]"));
        }
        browser.click("Compare the ticked");
        assert_eq!(browser.url().matches("id=").count(), 4);
        let seen = browser.script(
            "const table = document.querySelector('[aria-label=Comparison]');
             table.scrollLeft = table.scrollWidth;
             const lefts = [...table.querySelectorAll('tbody th > span')].map(name => name.getBoundingClientRect().left);
             return [table.scrollLeft > 100, lefts.length > 10, lefts.every(left => left > 0)]",
        );
        assert_eq!(seen, serde_json::json!([true, true, true]));
    });
    browser.fits_a_phone().click("keyed").sees("No grade").fits_a_phone();
    browser.click("Install").sees("mcp-verdict doctor").fits_a_phone();
}
