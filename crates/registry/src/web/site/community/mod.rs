//! The pages of builders' ratings. They exist only while ratings are on.

mod account;
mod moderate;
mod rate;
mod section;
mod sign_in;

use crate::model::ratings::{PATH, SIGN_IN_PATH};
use crate::web::routing::Audience::{Builder, Public, Reviewer};
use crate::web::routing::Routes;

pub use section::Section;

pub fn routes(routes: Routes) -> Routes {
    let (link, rate) = (format!("{SIGN_IN_PATH}/{{token}}"), format!("{}/{{id}}", rate::PATH));
    routes
        .get(Public, SIGN_IN_PATH, sign_in::page)
        .post(Public, SIGN_IN_PATH, sign_in::post)
        .get(Public, &link, sign_in::confirm)
        .post(Public, &link, sign_in::redeem)
        .get(Builder, PATH, account::page)
        .post(Builder, PATH, account::post)
        .get(Builder, &rate, rate::page)
        .post(Builder, &rate, rate::post)
        .get(Reviewer, moderate::PATH, moderate::page)
        .post(Reviewer, moderate::PATH, moderate::post)
}
