//! Runs `engram` on a real terminal, and answers its questions.

use std::process::Command;

use super::{ENGRAM, Output, World, run};

/// It waits for each text, and then for the terminal to read single keys, since earlier ones would be line-edited.
/// A question that has no answer ends the program after a minute of silence.
const TYPIST: &str = "import fcntl, json, os, pty, select, struct, sys, termios, time
pid, fd = pty.fork()
if pid == 0:
    os.execv(sys.argv[2], sys.argv[2:])
fcntl.ioctl(fd, termios.TIOCSWINSZ, struct.pack('HHHH', 40, 160, 0, 0))
answers, screen, read = json.loads(sys.argv[1]), b'', 0
while select.select([fd], [], [], 60)[0] or os.kill(pid, 9):
    try:
        text = os.read(fd, 4096)
    except OSError:
        break
    if not text:
        break
    screen += text
    if answers and answers[0][0].encode() in screen[read:]:
        read = len(screen)
        for key in answers.pop(0)[1]:
            for _ in range(6000):
                time.sleep(0.01)
                if not termios.tcgetattr(fd)[3] & termios.ICANON:
                    break
            os.write(fd, key.encode())
sys.stdout.buffer.write(screen.replace(b'\\r', b''))
sys.exit(f'never asked: {answers}' if answers else os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))";

impl World {
    /// Each answer is a text to wait for, and the keys to press then.
    pub fn terminal(&self, arguments: &[&str], answers: &[(&str, &str)]) -> Command {
        let mut python = self.command("/usr/bin/python3");
        python.env("TERM", "xterm").env("NO_COLOR", "1").env("PATH", self.root.join("no programs"));
        python.args(["-c", TYPIST, &serde_json::to_string(answers).unwrap(), ENGRAM]).args(arguments);
        python
    }

    /// All that was on the screen. The command must ask just these questions, and succeed.
    #[track_caller]
    pub fn converse(&self, arguments: &[&str], answers: &[(&str, &str)]) -> String {
        let output: Output = run(&mut self.terminal(arguments, answers), b"");
        assert_eq!(output.code, 0, "{output}");
        output.stdout
    }
}
