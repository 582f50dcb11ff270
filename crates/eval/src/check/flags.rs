//! Whether one evaluation may take the place of another without hiding a finding.

use verdict_report::Flag;

/// The flags of `before` that `after` lacks, or has only as less severe.
pub(super) fn lost_flags<'a>(before: &'a [Flag], after: &[Flag]) -> Vec<&'a Flag> {
    let is_kept = |flag: &Flag| {
        after.iter().any(|kept| kept.check == flag.check && kept.severity >= flag.severity)
    };
    before.iter().filter(|flag| !is_kept(flag)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn flags(check: &str, severity: &str) -> Vec<Flag> {
        let flag = json!({"check": check, "severity": severity, "resolved": false, "tools": []});
        vec![serde_json::from_value(flag).unwrap()]
    }

    #[test]
    fn a_flag_that_becomes_less_severe_is_lost() {
        let (high, medium) = (flags("query-injection", "high"), flags("query-injection", "medium"));
        assert_eq!(lost_flags(&high, &medium).len(), 1);
        assert_eq!(lost_flags(&high, &flags("route-injection", "high")).len(), 1);
        assert!(lost_flags(&high, &high).is_empty());
        assert!(lost_flags(&medium, &high).is_empty());
    }
}
