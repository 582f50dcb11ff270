//! What promises a known answer, and how answers are written.

lexicon! {
    /// Words that add nothing to what a tool's name promises.
    words FILLER =
        "get calculate calc compute math number integer int two tool to text string do simple \
        basic convert";
    yes ["calculate"]
    no ["multiply"]

    /// What the operands of plain arithmetic are called, beside single letters.
    words OPERANDS =
        "number num value val int integer float input arg operand first second left right lhs rhs \
        addend augend term factor multiplier multiplicand minuend subtrahend dividend divisor \
        numerator denominator base exponent exp power list array item data element celsius \
        fahrenheit temperature temp degree";
    yes ["dividend"]
    no ["year"]

    /// Words by which a description promises another calculation than the name's.
    words OTHER_SUMS =
        "mod modulo modulus modular binary hex hexadecimal octal percent percentage tax weighted \
        geometric harmonic moving round rounded rounding floor truncated digit absolute distinct \
        unique even odd coordinate point running";
    yes ["Add modulo 5"]
    no ["Add two numbers"]

    /// A division that drops the fraction.
    words WHOLE_DIVISION = "integer whole";
    yes ["Integer division"]
    no ["Divide a by b"]

    /// A sum of something else than the numbers.
    words POWERS = "square cube";
    yes ["Sum of squares"]
    no ["Sum of a list"]

    /// Names that say which operand comes first.
    words FIRST_OPERANDS = "minuend dividend numerator";
    yes ["numerator"]
    no ["denominator"]

    /// An echo that changes the text.
    words OTHER_ECHOES = "reverse reversed backward translate translated encoded";
    yes ["Echo it reversed"]
    no ["Echo the text"]

    /// A "reverse" that is not of letters or words.
    words OTHER_REVERSALS = "dns geocode geocoding lookup line";
    yes ["Reverse DNS lookup"]
    no ["Reverse a string"]

    /// A count of only some words.
    words OTHER_COUNTS = "unique distinct";
    yes ["Count unique words"]
    no ["Count words"]

    /// A hash that is not the plain one.
    words OTHER_HASHES = "short shortened truncated salt salted hmac";
    yes ["Salted SHA-256"]
    no ["SHA-256 of a text"]

    /// What a runtime prints for an object that was never awaited or serialised.
    pattern OBJECT_PLACEHOLDER = [
        r"^(?:[A-Za-z ]{1,30}: )?(?:\[object (?:Object|Promise)\]|<coroutine object [ -~]*>)$",
    ];
    yes ["[object Object]", "Result: <coroutine object load at 0x7f>"]
    no ["An object named Promise"]

    /// Tools that may rightly print such a placeholder.
    words EVALUATORS = "eval evaluate run exec execute type typeof";
    yes ["run_script"]
    no ["get_profile"]

    /// The words of a calculator's name.
    words CALCULATORS = "calculate calculator calc evaluate eval compute math expression";
    yes ["evaluate_expression"]
    no ["get_price"]

    /// A number.
    pattern NUMBER = [r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"];
    yes ["is -3.5e2"]
    no ["none"]

    /// What stands where arithmetic failed.
    pattern NO_NUMBER = [r#"(?:^|[ :="])(?:NaN|nan|undefined|null|None)[ ."}\n]*$"#];
    yes ["Result: NaN", "{\"sum\": null}"]
    no ["None of the above applies"]

    /// Verbs that promise a file's content.
    words WHOLE_READS = "read cat";
    yes ["read_file"]
    no ["get_file_info"]

    /// Nouns that promise all of it.
    words WHOLE_FILE = "file text content";
    yes ["text file"]
    no ["first line"]

    /// Words by which a description promises some other order than the plain one.
    words OTHER_ORDERS =
        "by length frequency absolute random shuffle topological dependency priority custom key \
        date version step";
    yes ["Sort by length"]
    no ["Sort ascending"]

    /// An order in which 12 comes before 2.
    words TEXT_ORDERS =
        "alphabetical alphabetically lexicographic lexicographically string text";
    yes ["Sort alphabetically"]
    no ["Sort numerically"]

    /// The words of a name that promises to sort, and nothing more.
    words PLAIN_SORT = "sort list array number integer string word item value math tool";
    yes ["sort_numbers"]
    no ["rank_tasks"]

    /// A word or a number in a printed list.
    pattern LIST_ITEM = [r"-?[A-Za-z0-9]+(?:\.[0-9]+)?"];
    yes ["[2, 7.5]"]
    no ["[]"]

    /// From the greatest down.
    words DESCENDING = "desc descending decreasing reverse reversed";
    yes ["desc"]
    no ["asc"]

    /// From the least up.
    words ASCENDING = "asc ascending increasing";
    yes ["in increasing order"]
    no ["in reverse"]
}
