//! The routes that answer programs.

mod badges;
mod entries;
mod integrations;
mod operations;
mod signatures;
mod subregistry;
mod worker;

use crate::web::routing::Routes;

pub fn routes() -> Routes {
    let parts = [
        entries::routes,
        signatures::routes,
        badges::routes,
        operations::routes,
        worker::routes,
        integrations::routes,
        subregistry::routes,
    ];
    parts.into_iter().fold(Routes::new(entries::preamble()), |routes, add| add(routes))
}
