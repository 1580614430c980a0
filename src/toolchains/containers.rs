//! Docker, Kubernetes, Terraform and their like.

use super::Harm::*;
use super::List::*;
use super::Nature::{Missing, Other};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (WithSubcommands, &["docker", "podman", "docker-compose", "kubectl", "helm", "terraform"]),
        (AlsoWords, &["helm"]),
        (SubcommandGroups, &["compose"]),
        (ClusterFlags, &["docker"]),
        (LeadingOptions, &["docker", "podman", "kubectl", "helm"]),
        (ContainerEngines, &["docker", "podman"]),
        (RunElsewhere, &["docker", "docker-compose", "podman", "podman-compose", "kubectl"]),
        (HandOver, &["kubectl"]),
        (RemoteClients, &["kubectl", "oc"]),
        (RunByAddress, &["docker run", "docker pull", "podman run", "podman pull"]),
        (SignIn, &["docker", "podman", "helm"]),
    ],
    spellings: &[(&["docker"], "", &[("-v", "--volumes"), ("-d", "--detach"), ("-f", "--force"), ("-a", "--all")])],
    hazards: &[
        (
            Privilege,
            &[
                "docker,podman run,create /:*,/var/run/docker.sock*,/etc:*,~:*,$HOME:*",
                "docker,podman exec,run -u root,0",
                "kubectl create clusterrolebinding,rolebinding",
            ],
        ),
        (Credentials, &["kubectl secret,secrets,secretsmanager,kv,--with-decryption !list"]),
        (SkipsCheck, &["terraform,tofu force-unlock"]),
        (
            Destroys,
            &[
                "docker,podman,docker-compose down -v,--rmi",
                "docker,podman,docker-compose up -V,--renew-anon-volumes",
                "kubectl drain,replace,scale,cordon",
                "terraform,tofu taint,-replace*",
                "helm remove,purge,autoremove,uninstall,del",
            ],
        ),
        (StopsProcesses, &["docker,podman kill", "docker,podman stop $*"]),
        (
            Publishes,
            &[
                "terraform,tofu,pulumi,cdk apply,up",
                "kubectl apply,patch,edit,create,set,undo !--dry-run*",
                "helm install,upgrade !--dry-run*",
                "docker,podman,helm push",
            ],
        ),
    ],
    rows: rows! {
        "docker", Missing, ["Docker daemon", "port is already allocated", "pull access denied"], r"(?:Cannot connect to the Docker daemon|permission denied while trying to connect to the Docker daemon|port is already allocated|pull access denied for (?<subject>[^\s,]+))",
            "Cannot connect to the Docker daemon at unix:///var/run/docker.sock." => "Cannot connect to the Docker daemon";
    },
    last_resort: rows! {
        "docker", Other, ["failed to solve"], r"failed to solve: .+",
            "ERROR: failed to solve: \"/app\": not found" => "failed to solve: \"/app\": not found";
    },
    ..Toolchain::EMPTY
};
