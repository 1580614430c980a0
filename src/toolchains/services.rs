//! The clients of clouds, databases and secret stores.

use super::Harm::*;
use super::List::*;
use super::Toolchain;

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Everyday, &["psql", "aws", "gcloud", "az", "wrangler", "vercel", "flyctl", "supabase"]),
        (
            RemoteClients,
            &[
                "aws", "gcloud", "gsutil", "az", "heroku", "fly", "flyctl", "doctl", "rclone", "ansible",
                "ansible-playbook",
            ],
        ),
        (HandOver, &["doppler", "op", "infisical"]),
        (SignIn, &["gcloud", "az", "aws", "vault", "op", "heroku", "vercel", "firebase", "doppler", "fly"]),
    ],
    hazards: &[
        (
            Privilege,
            &[
                "aws iam attach*,put*,create*,add*,update*",
                "gcloud add-iam-policy-binding",
                "az role create",
                "psql,mysql,mariadb,mongosh -U,-u,--user,--username root,postgres,admin",
                "mysql,mariadb -uroot",
                "aws --acl,--acl=* public*,--acl=public*",
            ],
        ),
        (
            Credentials,
            &[
                "aws,gcloud,doppler,vault secret,secrets,secretsmanager,kv,--with-decryption !list",
                "aws configure !list",
            ],
        ),
        (Destroys, &["dropdb,dropuser,pg_resetwal", "pg_restore -c,--clean", "aws s3 rb,mv"]),
        (Publishes, &["vercel,netlify --prod", "ngrok,cloudflared"]),
    ],
    ..Toolchain::EMPTY
};
