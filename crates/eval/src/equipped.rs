//! A server that is installed, with the services that it is given.

use std::sync::Arc;
use verdict_provision::apis::Library;
use verdict_provision::install::{self, DataFetcher, InstallError, Installed, Manner};
use verdict_provision::launch::Launch;
use verdict_provision::settings::UserSettings;
use verdict_provision::{Provided, World, needs, service_name};

use crate::request::Request;

#[derive(Clone)]
pub(crate) struct Equipped {
    pub installed: Installed,
    pub provided: Provided,
}

impl Equipped {
    /// With the services that were asked for, or else those that it seems to need.
    pub fn of(
        installed: Installed,
        request: &Request,
        step: &dyn Fn(&str),
    ) -> Result<Self, InstallError> {
        let user = request.user_settings();
        let names = match &request.services {
            _ if user.remote_url().is_some() => Vec::new(),
            Some(names) => names.iter().map(|name| service_name(name)).collect::<Result<_, _>>()?,
            None => needs::stated(&user, &installed),
        };
        let fetcher = DataFetcher {
            manner: request.manner(),
            invocation: request.invocation.clone(),
            options: request.install_options()?,
        };
        let apis =
            Library::new(fetcher, request.profile.as_ref().and_then(|it| it.openapi.as_ref()));
        let bare = Self { installed, provided: Provided::with_only(Arc::new(apis)) };
        names.into_iter().try_fold(bare, |equipped, name| equipped.with(name, request, step))
    }

    pub fn install(
        request: &Request,
        manner: Manner,
        step: &dyn Fn(&str),
    ) -> Result<Self, InstallError> {
        request.services.iter().flatten().try_for_each(|name| service_name(name).map(drop))?;
        let installed =
            install::install_in(manner, &request.invocation, &request.install_options()?, step)?;
        Self::of(installed, request, step)
    }

    pub fn with(
        mut self,
        name: &str,
        request: &Request,
        step: &dyn Fn(&str),
    ) -> Result<Self, InstallError> {
        if !self.provided.has(name) {
            let given = (&request.user_settings(), &request.service_seeds);
            self.provided.add(
                name,
                &mut self.installed,
                given,
                (request.manner(), &request.install_options()?),
                step,
            )?;
        }
        Ok(self)
    }

    /// The same services for another install of the server.
    pub fn like(&self, installed: Installed, request: &Request) -> Result<Self, InstallError> {
        let bare = Self { installed, provided: Provided::with_only(self.provided.apis.clone()) };
        self.provided
            .versions
            .keys()
            .try_fold(bare, |equipped, name| equipped.with(name, request, &|_| {}))
    }

    pub fn world<'a>(&'a self, user: &'a UserSettings, launch: &'a Launch) -> World<'a> {
        World::new(user, (&self.installed, &self.provided), launch)
    }
}
