//! Reaching a server: starting it in a sandbox, over stdio or HTTP, or connecting to a remote one.

mod bridge;
mod connections;
mod context;
mod delays;
mod listener;
mod local_files;
mod ports;
mod remote;
mod running;
mod server;
mod services;
mod tap;

pub(crate) use self::context::Context;
pub(crate) use self::listener::Address;
pub(crate) use self::ports::sockets;
pub(crate) use self::running::{Outgoing, Session};
