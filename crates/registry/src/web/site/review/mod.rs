//! The private pages: the reviewers' and the maintainer's.

mod case;
mod desk;
mod maintainer;
mod setup;
mod sign_in;
mod status;

use crate::web::routing::Audience::{Maintainer, Public, Reviewer};
use crate::web::routing::{DESK_PATH, Routes, SIGN_IN_PATH};

pub fn routes(routes: Routes) -> Routes {
    let private = format!("{}/{{token}}", crate::review::links::PATH);
    routes
        .get(Public, SIGN_IN_PATH, sign_in::page)
        .post(Public, SIGN_IN_PATH, sign_in::post)
        .post(Reviewer, "/review/sign-out", sign_in::sign_out)
        .get(Reviewer, DESK_PATH, desk::page)
        .post(Reviewer, DESK_PATH, desk::post)
        .get(Reviewer, "/review/entries/{id}", case::page)
        .post(Reviewer, "/review/entries/{id}", case::post)
        .get(Reviewer, "/review/entries/{id}/report.json", case::report)
        .get(Maintainer, &private, maintainer::page)
        .post(Maintainer, &private, maintainer::post)
        .get(Maintainer, &format!("{private}/report.json"), maintainer::report)
}
