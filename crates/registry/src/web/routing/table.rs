//! The route table. A route cannot be declared without its audience, which is then enforced here
//! and walked by the test that looks for leaks.

use std::sync::Arc;

use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::from_fn_with_state;
use axum::routing::MethodRouter;
use axum::{Extension, Router, routing};
use utoipa::openapi::OpenApi;
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use super::access;
use super::audience::Audience;
use crate::Registry;
use crate::model::ratings;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    pub audience: Audience,
    pub method: Method,
    pub path: String,
}

pub struct Routes {
    declared: Vec<(Route, MethodRouter<Registry>)>,
    documented: OpenApiRouter<Registry>,
}

impl Routes {
    pub(crate) fn new(preamble: OpenApi) -> Self {
        Self { declared: Vec::new(), documented: OpenApiRouter::with_openapi(preamble) }
    }

    pub fn get<H: Handler<T, Registry>, T: 'static>(
        self,
        audience: Audience,
        path: &str,
        handler: H,
    ) -> Self {
        self.declare(audience, Method::GET, path, routing::get(handler))
    }

    pub fn post<H: Handler<T, Registry>, T: 'static>(
        self,
        audience: Audience,
        path: &str,
        handler: H,
    ) -> Self {
        self.declare(audience, Method::POST, path, routing::post(handler))
    }

    /// Declares a route of the OpenAPI document, from `utoipa_axum::routes!` of one handler.
    pub fn api(mut self, audience: Audience, route: UtoipaMethodRouter<Registry>) -> Self {
        let (_, paths, handler) = route.clone();
        self.documented = self.documented.routes(route);
        paths.paths.iter().fold(self, |routes, (path, item)| {
            let method = if item.get.is_some() { Method::GET } else { Method::POST };
            routes.declare(audience, method, path, handler.clone())
        })
    }

    pub fn table(&self) -> impl Iterator<Item = &Route> {
        self.declared.iter().map(|(route, _)| route)
    }

    pub fn openapi(&self) -> &OpenApi {
        self.documented.get_openapi()
    }

    fn declare(
        mut self,
        audience: Audience,
        method: Method,
        path: &str,
        handler: MethodRouter<Registry>,
    ) -> Self {
        self.declared.push((Route { audience, method, path: path.to_owned() }, handler));
        self
    }

    pub(crate) fn into_router(self, registry: &Registry) -> Router<Registry> {
        let document = Extension(Arc::new(self.documented.into_openapi()));
        let takes_ratings = registry.settings().ratings.is_some();
        let open = self
            .declared
            .into_iter()
            .filter(|(route, _)| takes_ratings || !ratings::owns(&route.path));
        let router = open.fold(Router::new(), |router, (route, handler)| {
            let guard = from_fn_with_state((registry.clone(), route.audience), access::guard);
            router.route(&route.path, handler.route_layer(guard))
        });
        router.layer(document)
    }
}
