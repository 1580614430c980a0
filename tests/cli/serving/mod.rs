//! `engram serve`, over real sockets. The inspector and the TypeScript client are tested in `integrations/test`.

mod guards;
mod routes;
