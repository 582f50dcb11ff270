//! The registry: store, queue, review, disclosure, site and API. It never runs a server.
