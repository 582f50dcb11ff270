//! The web pages of packages and repositories. Each has the form of a remote server's URL.

use url::Url;

use crate::{Error, Result, Target};

pub const NPM_SITE: &str = "npmjs.com";
pub const PYPI_SITE: &str = "pypi.org";
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "codeberg.org", "bitbucket.org"];

pub enum Page {
    Package(Target),
    /// With the name of the repository, or of the folder in it.
    Repository {
        address: String,
        name: String,
    },
}

pub fn read(address: &str) -> Option<Page> {
    let url = Url::parse(address).ok()?;
    let host = url.domain()?.trim_start_matches("www.");
    let path = url.path().replace("%40", "@").replace("%2F", "/").replace("%2f", "/");
    let path: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    let target = match (host, &path[..]) {
        (NPM_SITE, ["package", name @ .., "v", version]) => {
            format!("npm:{}@{version}", name.join("/"))
        }
        (NPM_SITE, ["package", name @ ..]) => format!("npm:{}", name.join("/")),
        (PYPI_SITE, ["project" | "p", spec @ ..]) => format!("pypi:{}", spec.join("==")),
        // A forge may serve MCP itself, under its API.
        (host, [owner, repository, rest @ ..]) if FORGES.contains(&host) && *owner != "api" => {
            let name = match rest {
                ["tree", _branch, .., folder] => folder,
                _ => repository.trim_end_matches(".git"),
            };
            let address = format!("https://{host}/{}", path.join("/"));
            return Some(Page::Repository { address, name: name.to_owned() });
        }
        _ => return None,
    };
    target.parse().ok().map(Page::Package)
}

pub fn refuse_web_page(target: &Target) -> Result<()> {
    let advice = match read(&target.to_string()) {
        None => return Ok(()),
        Some(Page::Package(target)) => format!("write `{target}`"),
        Some(Page::Repository { .. }) => "name the package that is built from it".to_owned(),
    };
    Err(Error::Invalid(format!("that address is a web page, and not a server; {advice}")))
}

impl Target {
    /// Where its package's own registry shows it. A remote server has no such page.
    pub(crate) fn page(&self, version: &str) -> Option<String> {
        match self {
            Self::Npm { name, .. } => {
                Some(format!("https://www.{NPM_SITE}/package/{name}/v/{version}"))
            }
            Self::Pypi { name, .. } => {
                Some(format!("https://{PYPI_SITE}/project/{name}/{version}/"))
            }
            Self::Remote { .. } => None,
        }
    }
}
