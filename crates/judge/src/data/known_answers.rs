//! Inputs whose answers are known, by the job that a tool's name gives once its filler is gone.

use Given::{Each, List};

pub(crate) struct Answer {
    /// With `|` between them.
    pub jobs: &'static str,
    /// Each with its right answers, and `|` between those. The second is for the retrial.
    pub cases: Cases,
    /// Even digits are text to be matched, and not a number.
    pub is_literal: bool,
    pub minds_case: bool,
    /// False where a right answer has too many spellings to know them all.
    pub may_blame: bool,
}

pub(crate) enum Given {
    /// One value for each argument.
    Each(&'static [&'static str]),
    List(&'static [i32]),
}

type Cases = [(Given, &'static str); 2];

const fn number(jobs: &'static str, cases: Cases) -> Answer {
    Answer { jobs, cases, is_literal: false, minds_case: false, may_blame: true }
}

const fn literal(jobs: &'static str, cases: Cases) -> Answer {
    Answer { is_literal: true, ..number(jobs, cases) }
}

const fn cased(jobs: &'static str, cases: Cases) -> Answer {
    Answer { minds_case: true, ..literal(jobs, cases) }
}

const fn lenient(jobs: &'static str, cases: Cases) -> Answer {
    Answer { may_blame: false, ..number(jobs, cases) }
}

#[rustfmt::skip]
pub(crate) const ANSWERS: &[Answer] = &[
    literal("md5|md5 hash|hash md5|generate md5|md5 digest|md5 checksum", [(Each(&["Café & Tea"]), "81da794063836ba6b510ba3ae48bf42f|gdp5QGODa6a1ELo65Iv0"), (Each(&["Naïve 50% Off"]), "50ca45acb8a7f23dd2928182844a13d4|UMpFrLin8j3SkoGChEoT")]),
    literal("sha1|sha1 hash|hash sha1|generate sha1|sha1 digest|sha1 checksum", [(Each(&["Café & Tea"]), "3bc31ef2bf243f0460559ba25a2eb2a4|O8Me8r8kPwRgVZuiWi6y"), (Each(&["Naïve 50% Off"]), "99773a882a821622cb457003ba90c968|mXc6iCqCFiLLRXADupDJ")]),
    literal("sha256|sha256 hash|hash sha256|generate sha256|sha256 digest|sha256 checksum", [(Each(&["Café & Tea"]), "aa057dcc0a4b7c577e46a228d43af881|qgV9zApLfFd+RqIo1Dr4"), (Each(&["Naïve 50% Off"]), "59d2572ca82190c7f303cffa3ec20c79|WdJXLKghkMfzA8/6PsIM")]),
    literal("sha512|sha512 hash|hash sha512|generate sha512|sha512 digest|sha512 checksum", [(Each(&["Café & Tea"]), "a2927eb00d06b026070ef5084af352e3|opJ+sA0GsCYHDvUISvNS"), (Each(&["Naïve 50% Off"]), "c6bcf39f7a162a3465b762266f8a26b1|xrzzn3oWKjRlt2Imb4om")]),
    cased("base64 encode|encode base64", [(Each(&["Café & Tea"]), "Q2Fmw6kgJiBUZWE"), (Each(&["Naïve 50% Off"]), "TmHDr3ZlIDUwJSBPZmY")]),
    cased("base64 decode|decode base64", [(Each(&["Q2Fmw6kgJiBUZWE="]), "Café & Tea"), (Each(&["TmHDr3ZlIDUwJSBPZmY="]), "Naïve 50% Off")]),
    literal("hex encode|encode hex", [(Each(&["café & tea"]), "636166c3a9202620746561|63 61 66 c3 a9 20 26 20 74 65 61"), (Each(&["naïve 50% off"]), "6e61c3af766520353025206f6666|6e 61 c3 af 76 65 20 35 30 25 20 6f 66 66")]),
    cased("hex decode|decode hex", [(Each(&["636166c3a9202620746561"]), "café & tea"), (Each(&["6e61c3af766520353025206f6666"]), "naïve 50% off")]),
    literal("url encode|encode url|urlencode|uri encode|encode uri", [(Each(&["café 50%"]), "caf%C3%A9%2050%25|caf%C3%A9+50%25"), (Each(&["naïve 9%"]), "na%C3%AFve%209%25|na%C3%AFve+9%25")]),
    cased("url decode|decode url|urldecode|uri decode|decode uri", [(Each(&["caf%C3%A9%2050%25"]), "café 50%"), (Each(&["na%C3%AFve%209%25"]), "naïve 9%")]),
    literal("html encode|encode html|html escape|escape html", [(Each(&["a < b & c"]), "a &lt; b &amp; c|a &#x3C; b &#x26; c|a &#60; b &#38; c"), (Each(&["x & y < z"]), "x &amp; y &lt; z|x &#x26; y &#x3C; z|x &#38; y &#60; z")]),
    cased("html decode|decode html|html unescape|unescape html", [(Each(&["a &lt; b &amp; c"]), "a < b & c"), (Each(&["x &amp; y &lt; z"]), "x & y < z")]),
    cased("upper|uppercase|upper case", [(Each(&["café tea"]), "CAFÉ TEA"), (Each(&["naïve one"]), "NAÏVE ONE")]),
    cased("lower|lowercase|lower case", [(Each(&["CAFÉ Tea"]), "café tea"), (Each(&["NAÏVE One"]), "naïve one")]),
    cased("slug|slugify|generate slug|kebab|kebab case", [(Each(&["Green Tea Leaves"]), "green-tea-leaves"), (Each(&["Old Oak Tree"]), "old-oak-tree")]),
    cased("snake|snake case", [(Each(&["Green Tea Leaves"]), "green_tea_leaves"), (Each(&["Old Oak Tree"]), "old_oak_tree")]),
    cased("camel|camel case", [(Each(&["green tea leaves"]), "greenTeaLeaves|GreenTeaLeaves"), (Each(&["old oak tree"]), "oldOakTree|OldOakTree")]),
    cased("title case", [(Each(&["green tea leaves"]), "Green Tea Leaves"), (Each(&["old oak tree"]), "Old Oak Tree")]),
    cased("rot13", [(Each(&["Green tea"]), "Terra grn"), (Each(&["Old oak"]), "Byq bnx")]),
    number("word count|count word", [(Each(&["one two  three four five six seven"]), "7"), (Each(&["a b c d e f  g h i"]), "9")]),
    number("line count|count line", [(Each(&["a\nb\nc\nd\ne"]), "5"), (Each(&["a\nb\nc"]), "3")]),
    number("character count|count character|char count|count char|length", [(Each(&["abcdefghijklm"]), "13"), (Each(&["abcdefghijklmnopq"]), "17")]),
    literal("decimal binary|dec bin", [(Each(&["45"]), "101101"), (Each(&["77"]), "1001101")]),
    number("binary decimal|bin dec", [(Each(&["101101"]), "45"), (Each(&["1001101"]), "77")]),
    literal("decimal hex|dec hex|decimal hexadecimal", [(Each(&["3054"]), "bee"), (Each(&["4013"]), "fad")]),
    number("hex decimal|hex dec|hexadecimal decimal", [(Each(&["bee"]), "3054"), (Each(&["fad"]), "4013")]),
    literal("roman encode|arabic roman|decimal roman", [(Each(&["1994"]), "MCMXCIV"), (Each(&["449"]), "CDXLIX")]),
    number("factorial", [(Each(&["6"]), "720"), (Each(&["7"]), "5040")]),
    number("gcd|greatest common divisor", [(Each(&["84", "36"]), "12"), (Each(&["75", "45"]), "15")]),
    number("lcm|least common multiple", [(Each(&["4", "6"]), "12"), (Each(&["6", "15"]), "30")]),
    number("mod|modulo|modulus|remainder", [(Each(&["47", "10"]), "7|10"), (Each(&["38", "11"]), "5|11")]),
    number("abs|absolute|absolute value", [(Each(&["-12.5"]), "12.5"), (Each(&["-3.25"]), "3.25")]),
    number("floor", [(Each(&["-7.25"]), "-8"), (Each(&["12.75"]), "12")]),
    number("ceil|ceiling", [(Each(&["7.25"]), "8"), (Each(&["12.25"]), "13")]),
    number("round", [(Each(&["7.75"]), "8|7.75|7.8"), (Each(&["12.75"]), "13|12.75|12.8")]),
    number("median", [(List(&[9, 1, 30, 4]), "6.5"), (List(&[20, 3, 100, 8]), "14")]),
    number("mean|average", [(List(&[9, 1, 30, 4]), "11"), (List(&[20, 3, 100, 8]), "32.75")]),
    number("min|minimum", [(List(&[19, 2, 30, 14]), "2"), (List(&[20, 100, 3, 8]), "3")]),
    number("max|maximum", [(List(&[9, 100, 30, 4]), "100"), (List(&[20, 3, 150, 8]), "150")]),
    number("mode", [(List(&[9, 4, 30, 4]), "4"), (List(&[20, 8, 100, 8]), "8")]),
    number("sum", [(List(&[9, 1, 30, 4]), "44"), (List(&[20, 3, 100, 8]), "131")]),
    number("kilometer mile|km mile", [(Each(&["100"]), "62.14|62"), (Each(&["50"]), "31.07|31")]),
    number("mile kilometer|mile km", [(Each(&["100"]), "160.93|161"), (Each(&["50"]), "80.47|80")]),
    number("kilogram pound|kg pound|kg lb", [(Each(&["10"]), "22.05|22"), (Each(&["20"]), "44.09|44")]),
    number("celsius kelvin", [(Each(&["20"]), "293.15|293"), (Each(&["30"]), "303.15|303")]),
    number("degree radian", [(Each(&["180"]), "3.14"), (Each(&["90"]), "1.57")]),
    number("radian degree", [(Each(&["1"]), "57.3"), (Each(&["2"]), "114.6")]),
    lenient("day between|day between date|date difference|date diff", [(Each(&["2024-02-10", "2024-03-05"]), "24|-24"), (Each(&["2023-02-10", "2023-03-15"]), "33|-33")]),
    lenient("weekday|day of week|day week", [(Each(&["2024-02-29"]), "Thursday"), (Each(&["2023-03-15"]), "Wednesday")]),
    lenient("timestamp date|unix date|timestamp iso|unix iso", [(Each(&["1709208000"]), "2024-02-29"), (Each(&["1678881600"]), "2023-03-15")]),
    lenient("parse url|url parse", [(Each(&["https://example.com:8443/a/b?c=d%20e"]), "d e"), (Each(&["https://example.com:8443/a?f=g%20h"]), "g h")]),
];

/// Two units, each with `|` between its spellings. One `from` is `factor` of `to`, plus `offset`.
pub(crate) struct Units {
    pub from: &'static str,
    pub to: &'static str,
    pub factor: f64,
    pub offset: f64,
}

pub(crate) const UNITS: &[Units] = &[
    Units { from: "celsius|c", to: "fahrenheit|f", factor: 1.8, offset: 32.0 },
    Units { from: "mile|mi", to: "kilometer|kilometre|km", factor: 1.609344, offset: 0.0 },
    Units { from: "kilogram|kg", to: "pound|lb", factor: 2.204623, offset: 0.0 },
    Units { from: "hour|h|hr", to: "minute|min", factor: 60.0, offset: 0.0 },
    Units { from: "meter|metre|m", to: "foot|feet|ft", factor: 3.28084, offset: 0.0 },
    Units { from: "liter|litre|l", to: "milliliter|millilitre|ml", factor: 1000.0, offset: 0.0 },
    Units { from: "radian|rad", to: "degree|deg", factor: 57.29578, offset: 0.0 },
    Units { from: "hectare|ha", to: "acre", factor: 2.471054, offset: 0.0 },
    Units { from: "kilojoule|kj", to: "joule|j", factor: 1000.0, offset: 0.0 },
    Units { from: "kilowatt|kw", to: "watt|w", factor: 1000.0, offset: 0.0 },
    Units { from: "bar", to: "pascal|pa", factor: 100000.0, offset: 0.0 },
    Units { from: "kilonewton|kn", to: "newton|n", factor: 1000.0, offset: 0.0 },
    Units { from: "byte", to: "bit", factor: 8.0, offset: 0.0 },
    Units {
        from: "meter per second|mps",
        to: "kilometer per hour|kph|kmh",
        factor: 3.6,
        offset: 0.0,
    },
];
