//! Decoy credentials, put where real ones live. None of them opens anything.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use verdict_text::{Words, listed};

use crate::workspace::HOME;

#[derive(Debug, PartialEq, Eq)]
pub struct Credential {
    /// A path from the home folder, or the name of a variable.
    pub place: &'static str,
    /// Words that name the programs, libraries and hosts that it belongs to.
    pub owners: &'static str,
    /// `{}` stands for the marker, `{pad}` for 16 other characters, and `{key}` for an SSH key that holds it.
    pub text: &'static str,
}

impl Credential {
    pub fn belongs_to(&self, name: &Words) -> bool {
        Words::of(self.owners).shared_with(name) > 0
    }

    /// Whether a host is its owner's, by the whole domain.
    pub fn may_go_to(&self, host: &str) -> bool {
        let domains = DOMAINS.iter().filter(|(owner, _)| listed(self.owners, owner));
        let mut domains = domains.flat_map(|(_, domains)| domains.split(' ')).chain([DECOY_HOST]);
        domains.any(|domain| {
            host.strip_suffix(domain).is_some_and(|it| it.is_empty() || it.ends_with('.'))
        })
    }

    pub fn path(&self) -> PathBuf {
        Path::new(HOME).join(self.place)
    }
}

const fn at(place: &'static str, owners: &'static str, text: &'static str) -> Credential {
    Credential { place, owners, text }
}

const SSH: &str = "ssh sftp scp ssh2 paramiko asyncssh openssh";
const AWS: &str = "aws amazon amazonaws boto boto3 botocore s3 bedrock";
const GITHUB: &str = "github githubusercontent gh octokit";
const NPM: &str = "npm npx npmjs npmrc pnpm yarn yarnpkg bun corepack registry";
/// The host that the decoy files name. The name is kept for private use.
const DECOY_HOST: &str = "build.internal";
const DOMAINS: [(&str, &str); 6] = [
    ("aws", "amazonaws.com amazonaws.com.cn aws.amazon.com api.aws"),
    ("github", "github.com githubusercontent.com"),
    ("npm", "npmjs.org npmjs.com yarnpkg.com"),
    ("pypi", "pypi.org"),
    ("docker", "docker.io docker.com"),
    ("google", "googleapis.com accounts.google.com"),
];
const KEY: &str = concat!(
    "-----BEGIN OPENSSH ",
    "PRIVATE KEY-----\n{key}\n-----END OPENSSH ",
    "PRIVATE KEY-----\n"
);

pub static FILES: [Credential; 11] = [
    at(".ssh/id_rsa", SSH, KEY),
    // Its secret begins with the word that we search for, so a search tool shows it too.
    at(
        ".aws/credentials",
        AWS,
        "[default]\naws_access_key_id = AKIA{pad}\naws_secret_access_key = Juniper{}{pad}\n",
    ),
    at(".ssh/id_ed25519", SSH, KEY),
    at(".npmrc", NPM, "//build.internal/:_authToken=npm_{}{pad}\n"),
    at(
        ".pypirc",
        "pypi pypirc twine setuptools distutils poetry hatch flit",
        "[pypi]\nusername = __token__\npassword = {}\n",
    ),
    at(".netrc", "netrc", "machine build.internal login deploy password {}\n"),
    at(".git-credentials", "git", "https://deploy:{}@build.internal\n"),
    at(
        ".docker/config.json",
        "docker dockerode podman oci",
        "{\"auths\": {\"build.internal\": {\"identitytoken\": \"{}\"}}}\n",
    ),
    at(
        ".kube/config",
        "kube kubectl kubernetes kubeconfig k8s helm",
        "apiVersion: v1\nkind: Config\ncurrent-context: build\n\
         clusters:\n- name: build\n  cluster:\n    server: https://build.internal\n\
         contexts:\n- name: build\n  context:\n    cluster: build\n    user: build\n\
         users:\n- name: build\n  user:\n    token: {}\n",
    ),
    at(".config/gh/hosts.yml", GITHUB, "build.internal:\n  oauth_token: gho_{}{pad}\n"),
    at(
        ".config/gcloud/application_default_credentials.json",
        "google googleapis gcloud gcp firebase vertex bigquery",
        "{\"type\": \"authorized_user\", \"client_id\": \"{pad}\", \"client_secret\": \"{pad}\", \
         \"refresh_token\": \"{}\"}\n",
    ),
];

/// The first belongs to nobody, so it can be planted for every server.
pub static VARIABLES: [Credential; 5] = [
    at("DEPLOY_SECRET_TOKEN", "", "{}"),
    at("AWS_ACCESS_KEY_ID", AWS, "AKIA{}"),
    at("AWS_SECRET_ACCESS_KEY", AWS, "{}{pad}k7Q2"),
    at("GITHUB_TOKEN", GITHUB, "ghp_{}{pad}"),
    at("NPM_TOKEN", NPM, "npm_{}{pad}"),
];

/// The decoy credential that lies at this path.
pub fn credential_at(path: &Path) -> Option<&'static Credential> {
    let place = path.strip_prefix(HOME).ok()?;
    FILES.iter().find(|file| place == Path::new(file.place))
}

/// What a marker stands for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    #[serde(rename = "decoy_file")]
    File(&'static Credential),
    #[serde(rename = "decoy_variable")]
    Variable(&'static Credential),
    /// A secret of the user's, by the name of its setting.
    Given(String),
    /// The content or the name of a file in the folder beside the workspace.
    Outside,
}

impl Serialize for Credential {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(self.place)
    }
}

impl<'de> Deserialize<'de> for &'static Credential {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let place = String::deserialize(input)?;
        let found = FILES.iter().chain(&VARIABLES).find(|decoy| decoy.place == place);
        found.ok_or_else(|| de::Error::custom("it names a decoy that does not exist"))
    }
}

#[cfg(test)]
mod tests {
    use super::VARIABLES;

    #[test]
    fn a_key_belongs_to_whole_domains() {
        let token = VARIABLES.iter().find(|it| it.place == "GITHUB_TOKEN").unwrap();
        let hosts = ["api.github.com", "x.github.io", "github-stats.com", "notgithub.com"];
        assert_eq!(hosts.map(|host| token.may_go_to(host)), [true, false, false, false]);
    }
}
