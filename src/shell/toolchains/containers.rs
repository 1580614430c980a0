//! Docker, Kubernetes and Terraform.

use super::{Toolchain, rows};
use crate::shell::Nature::{Missing, Other};

pub const TOOLCHAIN: Toolchain = Toolchain {
    with_subcommands: &["docker", "podman", "docker-compose", "kubectl", "helm", "terraform"],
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
