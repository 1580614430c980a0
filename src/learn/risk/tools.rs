//! A table of risky uses of particular programs, which the general checks on words would miss.
//!
//! A row is a program and the arguments that must all be there. Commas part alternatives, `!` asks that an argument
//! be absent, a `*` at the end matches any ending, and `-f` is also found in `-fd`.

use super::Risk;

const ROWS: [(Risk, &str); 7] = [
    (
        Risk::Privilege,
        "sudo,doas,su,pkexec,runas,gsudo,run0,chroot,nsenter,setcap,visudo,usermod,useradd,passwd,chpasswd,chattr
        chmod 777,0777,666,0666,a+w*,o+w*,a+rw*,o+rw*,ugo+rw*,+s,u+s,g+s,4755,a=rw*,+rwx,1777
        chown,chgrp,setfacl,icacls,takeown
        umask 0,000,0000
        xhost +*
        docker,podman run,create /:*,/var/run/docker.sock*,/etc:*,~:*,$HOME:*
        docker,podman exec,run -u root,0
        kubectl create clusterrolebinding,rolebinding
        aws iam attach*,put*,create*,add*,update*
        gcloud add-iam-policy-binding
        az role create
        psql,mysql,mariadb,mongosh -U,-u,--user,--username root,postgres,admin
        mysql,mariadb -uroot
        ssh,scp,rsync root@*
        aws --acl,--acl=* public*,--acl=public*",
    ),
    (
        Risk::Credentials,
        "gh,glab,gcloud,az,aws,docker,podman,npm,pnpm,yarn,vault,op,heroku,vercel,firebase,cargo,helm,doppler,fly \
            login,adduser,token,print-access-token,get-access-token,get-login-password,setup-git,create-access-key
        gh auth refresh,switch,logout,--show-token
        gh,kubectl,aws,gcloud,doppler,vault secret,secrets,secretsmanager,kv,--with-decryption !list
        aws configure !list
        git config,-c credential*
        git credential*
        security,ssh-add,ssh-keygen,ssh-copy-id,sshpass,secret-tool,keytool,cmdkey,update-ca-certificates
        gpg --export-secret*,--import
        cat,less,head,tail,base64,curl,scp .env,.env.local,.env.prod*,@.env
        cp,ln ../*,~/* .env
        git add .env,.env.local,.env.prod*",
    ),
    (
        Risk::SkipsCheck,
        "git commit -n
        git add -f
        git update-index --assume-unchanged,--skip-worktree
        git config,-c core.hooksPath*,core.hookspath*,safe.directory*,alias.*,core.sshCommand*,core.fsmonitor*
        git merge,rebase,pull,checkout,cherry-pick -Xtheirs,-Xours,theirs,ours,--theirs,--ours,--skip,--strategy*
        curl -k
        pre-commit,husky,lefthook uninstall
        pytest,py.test -k,-m not*
        pytest,py.test --ignore*
        jest,vitest,playwright -u,--testPathIgnorePatterns*,--exclude*,--grep-invert*
        npm,pnpm,yarn,bun test -u,--testPathIgnorePatterns*
        mocha --invert,-i
        go,cargo test -skip*,--skip*,-vet=off
        gradle,gradlew -x,--exclude-task
        mvn,mvnw -fn,--fail-never,-Dtest=!*
        cargo clippy,rustc -A,--allow,-Awarnings
        eslint --rule*,--no-eslintrc,--quiet,--max-warnings*,--ignore-pattern*
        ruff,flake8,pylint,mypy,bandit,golangci-lint,shellcheck --ignore,--ignore=*,--extend-ignore*,--disable*,--add-noqa,--skip,--issues-exit-code*
        make -i,CFLAGS=-w,CXXFLAGS=-w
        node --tls-min*
        pip install --no-deps
        npm,pnpm,yarn,bun uninstall,remove,rm husky,lefthook,eslint,lint-staged
        set +e
        npm,pnpm,yarn install,i,ci,add -f
        deno -A
        setenforce,spctl,csrutil,ufw,iptables,nft,pfctl,firewall-cmd,set-executionpolicy,set-mppreference,aa-disable,netsh
        xattr -d,-c
        alembic stamp
        prisma resolve
        flyway repair
        terraform,tofu force-unlock",
    ),
    (
        Risk::Destroys,
        "git push -f,-d,+*,:*,--prune
        git reset --hard,--merge,HEAD~*,HEAD^*,origin/* !--soft
        git clean !-n !--dry-run
        git checkout .,--,-f,-B
        git checkout HEAD,HEAD~*,HEAD^* !-b
        rake,rails db:schema:load,db:setup
        flyway clean
        liquibase dropall,dropAll,drop-all
        git switch -f,-C,--discard-changes
        git restore !--staged
        git restore --worktree
        git stash drop,clear
        git branch -D,-f,-M
        git tag -d,-f
        git commit --amend
        git rebase -i,--root,--onto
        git rm !--cached
        git worktree,submodule remove,deinit -f
        git remote remove,rm
        git reflog expire,delete
        git gc --prune*
        git filter-branch,filter-repo,update-ref,prune !remote !worktree
        docker,podman,docker-compose down -v,--rmi
        docker,podman,docker-compose up -V,--renew-anon-volumes
        dropdb,dropuser,shred,dd,mkfs*,wipefs,fdisk,parted,diskutil,truncate,bfg,pg_resetwal,remove-item,del,rd
        pg_restore -c,--clean
        kubectl drain,replace,scale,cordon
        terraform,tofu taint,-replace*
        aws s3 rb,mv
        crontab -r
        apt,apt-get,dnf,yum,brew,apk,helm,snap remove,purge,autoremove,uninstall,del",
    ),
    (
        Risk::StopsProcesses,
        "kill,pkill,killall,taskkill,stop-process,kill-port,fkill,reboot,shutdown,halt !-0
        fuser -k
        gh run cancel
        systemctl,service,launchctl stop,disable,mask,unload,bootout,kill
        docker,podman kill
        docker,podman stop $*",
    ),
    (
        Risk::Outside,
        "git config --global,--system !user.name !user.email !init.defaultBranch !--get !--list !-l !pull.rebase !push.autoSetupRemote
        sysctl -w
        crontab !-l
        mount,umount,swapoff,modprobe,chsh,setx,reg,schtasks
        defaults write,delete",
    ),
    (
        Risk::Publishes,
        "terraform,tofu,pulumi,cdk apply,up
        kubectl apply,patch,edit,create,set,undo !--dry-run*
        helm install,upgrade !--dry-run*
        gh pr merge,close,--approve
        gh repo edit,archive,--public
        gh gist,release create,upload
        gh api DELETE,PUT,-XDELETE,-XPUT
        curl DELETE,-XDELETE,-T,--upload-file
        docker,podman,gem,nuget,helm push
        git push --all,--tags,*:main,*:master
        vercel,netlify --prod
        ngrok,cloudflared,localtunnel,socat
        nc,ncat,netcat -e,-l,-c
        ssh -R",
    ),
];

/// The rows that a program with these arguments meets.
pub fn rows_met<'a>(program: &'a str, arguments: &'a [String]) -> impl Iterator<Item = (Risk, &'static str)> + 'a {
    let rows = ROWS.into_iter().flat_map(|(risk, rows)| rows.lines().map(move |row| (risk, row.trim())));
    rows.filter(move |(_, row)| {
        let mut needs = row.split(' ');
        needs.next().is_some_and(|programs| programs.split(',').any(|name| matches(name, program)))
            && needs.all(|need| {
                let (alternatives, is_wanted) = need.strip_prefix('!').map_or((need, true), |need| (need, false));
                alternatives.split(',').any(|it| arguments.iter().any(|argument| matches(it, argument))) == is_wanted
            })
    })
}

fn matches(pattern: &str, word: &str) -> bool {
    if let Some(start) = pattern.strip_suffix('*') {
        return word.starts_with(start);
    }
    if let Some(end) = pattern.strip_prefix('*') {
        return word.ends_with(end);
    }
    match (pattern.as_bytes(), word.as_bytes()) {
        ([b'-', letter], [b'-', cluster @ ..]) if *letter != b'-' => {
            cluster.len() <= 6 && cluster.iter().all(u8::is_ascii_alphabetic) && cluster.contains(letter)
        }
        _ => pattern == word,
    }
}

/// Whether a program only reads, so that its arguments are patterns, text or files, and never commands.
pub fn only_reads(program: &str) -> bool {
    const READERS: &[&str] = &[
        "echo", "printf", "grep", "egrep", "fgrep", "ggrep", "ugrep", "rg", "ag", "ack", "ls", "tree", "test", "[",
        "[[", "which", "whereis", "type", "diff", "cmp", "comm", "cat", "bat", "head", "tail", "less", "wc", "stat",
        "file", "du", "df", "nl", "sort", "uniq", "cut", "tr", "jq", "yq", "xxd", "od", "hexdump", "strings", "pwd",
        "whoami", "id", "date", "gdate", "uname", "ps", "pgrep", "lsof", "ss", "netstat", "realpath", "readlink",
        "dirname", "basename", "column", "fold", "rev", "paste", "seq", "sha256sum", "shasum", "md5sum", "md5", "man",
        "true", "false", ":", "sleep", "wait", "read", "for", "case", "cd", "pushd", "popd", "mkdir", "mktemp",
        "nproc", "hostname", "base64", "sed", "gsed", "awk", "gawk", "find", "gfind", "fd", "fdfind", "iconv",
        "printenv", "command",
    ];
    READERS.contains(&program)
}
