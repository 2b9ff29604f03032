"""The paths that the policy protects. A glob covers what it matches and everything under that, in any letter case."""

TRASH_NAME = ".sayso-trash"

_MAC, _LOCAL, _ROAMING = "~/Library/Application Support", "~/AppData/Local", "~/AppData/Roaming"

# Neither read nor written.
SECRETS = (
    *(".ssh", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.ppk", "*.p12", "*.pfx", "*.kdbx"),
    *(".gnupg", ".password-store", ".aws", ".azure", ".kube", ".oci", ".docker", ".terraform.d", ".vault-token"),
    *(".env*", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".*_history"),
    *(".config/gcloud", ".config/gh", ".config/rclone", ".cargo/credentials*", "huggingface/*token*"),
    *(".claude.json", ".claude/.credentials.json", ".codex/auth.json", "opencode/auth.json", ".pi/agent/auth.json"),
    *(".local/share/keyrings", ".local/share/kwalletd", "~/Library/Keychains", f"{_ROAMING}/gnupg"),
    *(f"{_ROAMING}/gcloud", f"{_ROAMING}/Microsoft/Credentials", f"{_ROAMING}/Microsoft/Protect"),
    *(".mozilla", ".thunderbird", ".librewolf", ".config/mozilla", ".config/google-chrome*", ".config/chromium"),
    *(".config/BraveSoftware", ".config/microsoft-edge*", ".config/vivaldi", ".config/opera", "~/snap/chromium"),
    *("~/.var/app", "~/Library/Safari", "~/Library/Cookies", "~/Library/Containers/com.apple.Safari"),
    *(f"{_MAC}/{name}" for name in ("Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge", "Arc")),
    *(f"{_LOCAL}/{name}" for name in ("Google/Chrome", "Chromium", "BraveSoftware", "Microsoft/Edge", "Vivaldi")),
    *(f"{_ROAMING}/{name}" for name in ("Mozilla", "Opera Software", "Thunderbird")),
    # A process's environment holds keys, and a device holds every file.
    *("/proc", "/dev/fd", "/dev/mem", "/etc/shadow*", "/etc/gshadow*", "/etc/ssh", "/etc/ssl/private", "/run/secrets"),
    TRASH_NAME,
)

# The system runs what is put here, so nothing is written, even inside a writable root.
START_UP = (
    *(f"~/.{name}" for name in ("bashrc", "bash_profile", "bash_login", "bash_logout", "bash_aliases", "bashrc.d")),
    *(f"~/.{name}" for name in ("profile", "zshrc", "zshenv", "zprofile", "zlogin", "xprofile", "xinitrc", "xsession")),
    *(f"~/.{name}" for name in ("gitconfig", "vimrc", "vim", "emacs", "tmux.conf", "claude", "codex", "cargo")),
    *("~/.config", "~/.local/bin", "~/.local/lib", "~/.local/share/applications", "~/.local/share/systemd", "~/bin"),
    *("~/Library/LaunchAgents", "~/Documents/PowerShell", "~/Documents/WindowsPowerShell"),
    *(f"{_ROAMING}/Microsoft/Windows/Start Menu", "/etc", "/usr", "/bin", "/sbin", "/var/spool/cron"),
)

PROGRAM_SUFFIXES = (
    *("exe", "scr", "msi", "dll", "bat", "cmd", "ps1", "vbs", "wsf", "hta", "lnk"),
    *("command", "desktop", "appimage", "pth"),
)

# Programs and hooks. One that exists may be moved or backed up, but nothing else may become one.
RUNNABLE = (
    *(".git", ".hg", ".githooks", ".husky", ".pre-commit-config.yaml", ".vscode/tasks.json", ".mcp.json"),
    *(".claude/settings*.json", ".claude/hooks", "sitecustomize.py", "usercustomize.py"),
    *(f"*.{suffix}" for suffix in PROGRAM_SUFFIXES),
)
