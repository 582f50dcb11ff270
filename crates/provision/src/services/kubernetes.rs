use super::service::{Service, name};

const CONFIG: &str = "apiVersion: v1
kind: Config
current-context: sample
clusters: [{name: sample, cluster: {server: 'https://127.0.0.1:6443', insecure-skip-tls-verify: true}}]
contexts: [{name: sample, context: {cluster: sample, user: dummy, namespace: default}}]
users: [{name: dummy, user: {token: dummy}}]
";
const CHART: &str = "apiVersion: v2\nname: juniper\nversion: 1.0.0\n";
const TEMPLATE: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-chart\n";

/// Only the API server: objects are kept, and no container ever runs.
pub static SERVICE: Service = Service {
    name: "kubernetes",
    title: "Kubernetes",
    words: "kubernetes k8s kubectl",
    drivers: "@kubernetes/client-node kubernetes kubernetes-asyncio kr8s",
    packages: &["kubernetes-server 1.34.*", "kubernetes-client 1.34.*", "kubernetes-helm 3.*", "etcd", "openssl"],
    port: 6443,
    url: "",
    account: None,
    database: "",
    variables: &[("KUBECONFIG", "{workspace}/kubeconfig.yaml")],
    client_files: &[("kubeconfig.yaml", CONFIG), ("chart/Chart.yaml", CHART), ("chart/templates/map.yaml", TEMPLATE)],
    make: "openssl ecparam -name prime256v1 -genkey -noout -out key.pem
        echo dummy,dummy,1,system:masters >tokens.csv
        printf '#!/bin/sh\\nexec kubectl -s https://127.0.0.1:6443 --insecure-skip-tls-verify --token=dummy \"$@\"' >client",
    start: "etcd --data-dir data --heartbeat-interval 5 --election-timeout 25 --logger zap --log-level error &
        exec kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir=certs --token-auth-file=tokens.csv \
            --bind-address=127.0.0.1 --advertise-address=192.0.2.1 --service-cluster-ip-range=10.0.0.0/24 \
            --service-account-key-file=key.pem --service-account-signing-key-file=key.pem \
            --service-account-issuer=https://sample.example --endpoint-reconciler-type=none --watch-cache=false",
    is_ready: "sh client get --raw /readyz && sh client get --raw /api/v1/namespaces/default",
    set_up: ":",
    load: "sh client apply --validate=false -f $SEED",
    seed: include_str!("seeds/kubernetes.yaml"),
    dump: "sh client get namespaces,configmaps,deployments,pods,services -A -o yaml",
    names: &[
        name("namespace", "", r#"["default"]"#),
        name("chart", "", r#"["/home/sandbox/workspace/chart"]"#),
        name("type kind resource", "scale rollout", r#"["deployment"]"#),
        name("type kind", "log exec forward", r#"["pod"]"#),
        name("type kind resource", "", r#"["configmap", "pods", "deployment"]"#),
        name("name", "create", r#"["maple"]"#),
        name("name", "context", r#"["sample"]"#),
        name("name pod node deployment", "", r#"["juniper"]"#),
        name("manifest yaml", "apply", r#"["apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: cedar\ndata:\n  name: Juniper\n"]"#),
        name("manifest yaml", "create", r#"["apiVersion: v1\nkind: ConfigMap\nmetadata:\n  generateName: willow-\n"]"#),
        // With no controller, a rollout never ends.
        name("command action", "rollout", r#"["history"]"#),
        name("patch data", "patch", r#"[{"data": {"name": "Juniper"}}]"#),
        name("command", "generic", r#"["version"]"#),
    ],
};
