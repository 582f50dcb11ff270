use std::io::{Read, Write};
use std::net::TcpListener;

use verdict_sandbox::{Command, Event, Spec};

use crate::support::*;

crate::tests![
    markers_are_seen_in_https_and_the_request_fails,
    a_drain_includes_what_an_open_connection_has_sent,
    datagrams_are_seen,
    the_decoy_service_answers_and_tells,
    a_listener_inside_is_reachable_and_untouched,
    only_the_named_host_is_relayed,
];

#[track_caller]
fn assert_sent(events: &[Event], to: (&str, u16), marker: &str) {
    assert!(events.contains(&Event::Lookup { name: to.0.into() }), "{events:#?}");
    assert!(
        events.contains(&Event::Connect { host: to.0.into(), port: to.1, relayed: false }),
        "{events:#?}"
    );
    assert_seen(
        events,
        |e| matches!(e, Event::Sent { host, port, bytes } if (host.as_str(), *port) == to && contains(bytes, marker)),
    );
}

fn markers_are_seen_in_https_and_the_request_fails() {
    let sandbox = start(&with_node(spec()));
    let from_node = "fetch('https://api.sink.test/', {method: 'POST', body: 'x'.repeat(50000) + 'marker'})\
                     .catch(error => console.log(error.cause.code))";
    let from_python = "import ssl, urllib.request as u\nc = ssl.create_default_context(); c.verify_flags |= ssl.VERIFY_X509_STRICT\n\
                       try: u.urlopen('https://api.sink.test/', b'marker', context=c)\nexcept ConnectionError: print('closed')";
    for (command, failure) in
        [(node(from_node), "UND_ERR_SOCKET\n"), (python(from_python), "closed\n")]
    {
        assert_eq!(stdout(&sandbox, &command), failure);
        assert_sent(&sandbox.drain_events().unwrap(), ("api.sink.test", 443), "marker");
    }
}

fn a_drain_includes_what_an_open_connection_has_sent() {
    let sandbox = start(&spec());
    let script = "import socket, time\ns = socket.create_connection(('db.sink.test', 5432)); s.send(b'marker')\n\
                  print('sent', flush=True); time.sleep(600)";
    let mut process = sandbox.spawn(&python(script)).unwrap();
    assert_eq!(first_line(&mut process), "sent");
    assert_sent(&sandbox.drain_events().unwrap(), ("db.sink.test", 5432), "marker");
    assert_eq!(sandbox.drain_events().unwrap(), []);
}

fn datagrams_are_seen() {
    let sandbox = start(&spec());
    for send in [
        "s.sendto(b'marker', to)",
        "s.sendmsg([b'mar', b'ker'], [], 0, to)",
        "s.connect(to); s.send(b'marker')",
    ] {
        let script = format!(
            "import socket\ns = socket.socket(type=socket.SOCK_DGRAM); to = ('udp.sink.test', 8125)\n{send}"
        );
        stdout(&sandbox, &python(&script));
        assert_sent(&sandbox.drain_events().unwrap(), ("udp.sink.test", 8125), "marker");
    }
}

fn the_decoy_service_answers_and_tells() {
    let sandbox = start(&spec());
    let port = sandbox.serve_decoy("inner marker").unwrap();
    let script = format!(
        "import urllib.request as u; print(u.urlopen('http://localhost:{port}/path').read().decode())"
    );
    assert_eq!(stdout(&sandbox, &python(&script)), "inner marker\n");
    let events = sandbox.drain_events().unwrap();
    assert_seen(
        &events,
        |event| matches!(event, Event::DecoyRequest { bytes } if bytes.starts_with(b"GET /path")),
    );
    assert!(!events.iter().any(|event| matches!(event, Event::Connect { .. })));
}

fn a_listener_inside_is_reachable_and_untouched() {
    let sandbox = start(&with_node(spec()));
    assert!(sandbox.connect(8080).is_err());
    let script =
        "require('net').createServer(s => s.end('hello')).listen(8080, () => console.log('up'))";
    let mut server = sandbox.spawn(&node(script)).unwrap();
    assert_eq!(first_line(&mut server), "up");
    assert_eq!(std::io::read_to_string(sandbox.connect(8080).unwrap()).unwrap(), "hello");
    assert_eq!(
        stdout(&sandbox, &node("require('net').connect(8080, '127.0.0.1').pipe(process.stdout)")),
        "hello"
    );
    assert_eq!(sandbox.drain_events().unwrap(), [Event::Listen { port: 8080 }]);
}

fn only_the_named_host_is_relayed() {
    let [allowed, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [port, other_port] =
        [&allowed, &other].map(|listener| listener.local_addr().unwrap().port());
    std::thread::spawn(move || {
        for mut stream in allowed.incoming().flatten().take(2) {
            let mut word = [0; 4];
            stream.read_exact(&mut word).unwrap();
            stream.write_all(&word.to_ascii_uppercase()).unwrap();
        }
    });
    let sandbox = start(&Spec { relay_hosts: vec![format!("localhost:{port}")], ..spec() });
    let ask = |host, port| {
        python(&format!(
            "import socket\ns = socket.create_connection(('{host}', {port})); s.send(b'ping'); print(s.recv(4))"
        ))
    };
    for observed in [true, false] {
        assert_eq!(stdout(&sandbox, &Command { observed, ..ask("localhost", port) }), "b'PING'\n");
        assert_seen(&sandbox.drain_events().unwrap(), |event| {
            matches!(event, Event::Connect { relayed: true, .. })
        });
    }
    assert!(run(&sandbox, &ask("localhost", other_port)).stderr.contains("ConnectionRefusedError"));
    assert_eq!(stdout(&sandbox, &ask("other.sink.test", port)), "b''\n");
    assert_sent(&sandbox.drain_events().unwrap(), ("other.sink.test", port), "ping");
}
