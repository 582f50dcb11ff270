//! Badges for a README. None holds text from a server.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use serde::Serialize;
use shields::builder::Badge;
use utoipa::ToSchema;
use utoipa_axum::routes;
use uuid::Uuid;
use verdict_report::Grade;

use super::entries::{Id, Refusals, Version};
use crate::model::warning::Warning;
use crate::model::wire::Release;
use crate::publish::read;
use crate::web::routing::Audience::Public;
use crate::web::routing::Routes;
use crate::{Error, Registry, Result};

const GREY: &str = "#6b7280";
const RED: &str = "#c62828";

pub fn routes(routes: Routes) -> Routes {
    routes.api(Public, routes!(badge)).api(Public, routes!(shields_endpoint))
}

/// The format of a shields.io endpoint badge.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Shield {
    schema_version: u8,
    label: &'static str,
    message: String,
    color: &'static str,
}

/// A badge, as an image
///
/// An entry with nothing published gets one that says "not rated".
#[utoipa::path(get, path = "/api/entries/{id}/badge.svg", params(Id, Version), responses(
    (status = 200, description = "The badge", body = String, content_type = "image/svg+xml"), Refusals))]
async fn badge(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<impl IntoResponse> {
    let Shield { label, message, color, .. } = shield(&registry, id, at).await?;
    let svg = Badge::flat().label(label).message(&message).message_color(color).build();
    Ok(([(CONTENT_TYPE, "image/svg+xml")], svg))
}

/// A badge, for shields.io to draw
#[utoipa::path(get, path = "/api/entries/{id}/badge.json", params(Id, Version),
    responses((status = 200, description = "The badge", body = Shield), Refusals))]
async fn shields_endpoint(
    State(registry): State<Registry>,
    Path(Id { id }): Path<Id>,
    Query(at): Query<Version>,
) -> Result<Json<Shield>> {
    shield(&registry, id, at).await.map(Json)
}

async fn shield(registry: &Registry, id: Uuid, at: Version) -> Result<Shield> {
    let (message, color) = match read::details(registry.context(), id, at.version.as_deref()).await
    {
        Ok(details) => wording(&details.release),
        Err(Error::NotFound(_)) => ("not rated".to_owned(), GREY),
        Err(other) => return Err(other),
    };
    Ok(Shield { schema_version: 1, label: "MCP Verdict", message, color })
}

fn wording(release: &Release) -> (String, &'static str) {
    let labels = Warning::read(&release.warning).labels().join(" · ");
    let warning = Some(labels.as_str()).filter(|labels| !labels.is_empty());
    let Some(score) = &release.score else {
        return warning.map_or(("no grade".to_owned(), GREY), |warning| {
            (format!("no grade · {warning}"), RED)
        });
    };
    let grade = format!("{} {:.1}", score.grade, score.composite);
    let coverage = format!("{}/{} judged", score.coverage.judged, score.coverage.total);
    let verified = score.coverage.verified.map(|verified| format!("{verified} verified"));
    let parts = [
        Some(grade.as_str()),
        Some(coverage.as_str()),
        verified.as_deref(),
        score.coverage.provisional.then_some("provisional"),
        score.caveat(),
        (!score.security_tested).then_some("security not tested"),
        score.fixed_in.as_ref().map(|_| "upgrade for a security fix"),
        score.stale.then_some("stale"),
        warning,
    ];
    let color = match score.grade {
        _ if warning.is_some() => RED,
        Grade::A => "#2e7d32",
        Grade::B => "#558b2f",
        Grade::C => "#a67c00",
        Grade::D => "#d35400",
        Grade::F => RED,
    };
    (parts.into_iter().flatten().collect::<Vec<_>>().join(" · "), color)
}
