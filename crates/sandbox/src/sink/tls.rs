//! A certificate authority that lives and dies with one sandbox. Its key never leaves memory.

use std::io::{self, Read, Write};
use std::sync::Arc;

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use rustls::crypto::ring;
use rustls::pki_types::PrivateKeyDer;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use rustls::{ServerConfig, ServerConnection};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> io::Result<Authority> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Sandbox authority");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        let issuer = KeyPair::generate().and_then(|key| CertifiedIssuer::self_signed(params, key));
        issuer.map(Authority).map_err(io::Error::other)
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// A session that poses as the name that the client asks for, or else as `host`.
    #[allow(
        deprecated,
        reason = "the ring provider lacks post-quantum key exchange, and this session guards nothing"
    )]
    pub fn accept(self: &Arc<Self>, host: &str) -> io::Result<ServerConnection> {
        let mut config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(StandIn {
                authority: Arc::clone(self),
                host: host.into(),
            }));
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        config.send_tls13_tickets = 0;
        ServerConnection::new(Arc::new(config)).map_err(io::Error::other)
    }

    fn certify(&self, host: &str) -> Option<CertifiedKey> {
        let mut params = CertificateParams::new([host.to_owned()]).ok()?;
        params.distinguished_name.push(DnType::CommonName, "Sandbox sink");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // Python's strict verification wants this.
        params.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate().ok()?;
        let certificate = params.signed_by(&key, &self.0).ok()?;
        let signer =
            ring::sign::any_ecdsa_type(&PrivateKeyDer::Pkcs8(key.serialize_der().into())).ok()?;
        Some(CertifiedKey::new(vec![certificate.der().clone()], signer))
    }
}

struct StandIn {
    authority: Arc<Authority>,
    host: String,
}

impl std::fmt::Debug for StandIn {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.host)
    }
}

impl ResolvesServerCert for StandIn {
    fn resolve(&self, hello: ClientHello) -> Option<Arc<CertifiedKey>> {
        self.authority.certify(hello.server_name().unwrap_or(&self.host)).map(Arc::new)
    }
}

/// Feeds `bytes` to the session, sends its replies to `peer`, and adds what they say to `plain`.
pub fn decrypt(
    session: &mut ServerConnection,
    mut bytes: &[u8],
    peer: &mut impl Write,
    plain: &mut Vec<u8>,
) -> io::Result<()> {
    while !bytes.is_empty() && session.read_tls(&mut bytes)? > 0 {
        let processed = session.process_new_packets();
        // This ends in `WouldBlock` once everything so far has been read.
        let _ = session.reader().read_to_end(plain);
        while session.wants_write() && session.write_tls(peer).is_ok_and(|sent| sent > 0) {}
        processed.map_err(io::Error::other)?;
    }
    Ok(())
}
