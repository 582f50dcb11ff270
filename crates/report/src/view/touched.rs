//! What the server touched, and the scope that it declares.

use std::collections::BTreeSet;

use super::fields::{Depth, Fields, Section};
use crate::{Declared, Report, Touched};

pub fn scope(report: &Report, depth: Depth) -> Option<Section> {
    let scope = &report.evaluations.iter().find(|e| e.server.is_some())?.scope;
    let mut fields = Fields::new(depth);
    for (label, declared) in
        [("folders", &scope.folders), ("programs", &scope.programs), ("hosts", &scope.hosts)]
    {
        let describe = |Declared { value, source }: &Declared| format!("{value} ({source})");
        fields.say(label, &depth.names(declared.iter().map(describe)));
    }
    if let Some(setting) = &scope.read_only {
        fields.say("read-only", &format!("the whole server ({setting})"));
    }
    fields.say("read-only", &depth.names(&scope.read_only_tools));
    let remark =
        fields.list.is_empty().then_some("We found no boundary that it was given or declares.");
    Some(Section { title: "Declared scope", remark, fields: fields.list })
}

pub fn section(report: &Report, depth: Depth) -> Section {
    let mut fields = Fields::new(depth);
    let reach = reach(report);
    for (label, all) in reach.iter().flatten() {
        fields.say(label, &if all.is_empty() { "none".to_owned() } else { depth.names(all) });
    }
    let watched = report.evaluations.iter().filter_map(|evaluation| evaluation.touched.as_ref());
    if let Some(more @ 1..) = watched.map(|touched| touched.left_out).max() {
        fields.say("not listed", &format!("{more} more"));
    }
    if let Some(run) = report.evaluations.iter().rfind(|it| !it.apis.is_empty()) {
        super::apis::describe(&mut fields, &run.apis);
    }
    let remark = reach.is_none().then_some("It was not watched.");
    Section { title: "What it touched", remark, fields: fields.list }
}

/// What it touched in any evaluation, by kind. `None` when it was never watched.
pub fn reach(report: &Report) -> Option<[(&'static str, BTreeSet<&String>); 4]> {
    let watched: Vec<&Touched> =
        report.evaluations.iter().filter_map(|e| e.touched.as_ref()).collect();
    let all = |part: fn(&Touched) -> &Vec<String>| watched.iter().copied().flat_map(part).collect();
    (!watched.is_empty()).then(|| {
        [
            ("read", all(|touched| &touched.folders_read)),
            ("written", all(|touched| &touched.folders_written)),
            ("programs", all(|touched| &touched.programs)),
            ("hosts", all(|touched| &touched.hosts)),
        ]
    })
}
