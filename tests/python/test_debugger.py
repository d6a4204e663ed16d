"""`lockstep debug` in a terminal, and behind debugpy's client of the Debug Adapter Protocol."""

import queue
import subprocess
import sys
from pathlib import Path

import pytest

pexpect = pytest.importorskip("pexpect")
messaging = pytest.importorskip("debugpy.common.messaging")

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/debug/warp_sum.cu"
PATIENCE = 120
PROMPT = "(lockstep) "


def terminal(*arguments):
    return pexpect.spawn(
        "lockstep", ["debug", *map(str, arguments)], timeout=PATIENCE, encoding="utf-8"
    )


def test_the_prompt_edits_lines_and_repeats_steps():
    prompt = terminal(EXAMPLE)

    def say(keys, expected):
        prompt.expect_exact(PROMPT)
        prompt.send(keys + "\r")
        prompt.expect_exact(expected)

    say("reak 17\x01b", "Breakpoint 1 at")
    say("run", "Reading reading =")
    say("next", "float sum =")
    say("", "% 32 == 0")
    say("print sum * 2", "$1 = 32")
    say("\x1b[A\x7f3", "$2 = 48")
    prompt.expect_exact(PROMPT)
    prompt.sendintr()
    say("print 7", "$3 = 7")
    prompt.expect_exact(PROMPT)
    prompt.sendeof()
    prompt.expect(pexpect.EOF)
    assert prompt.wait() == 0


def test_ctrl_c_pauses_an_endless_kernel(tmp_path):
    source = tmp_path / "endless.cu"
    source.write_text("__global__ void spin(int* n) {\n  for (;;)\n    ++*n;\n}\n")
    prompt = terminal(source, "--arg", "i32[1]", "-ex", "start")
    prompt.expect_exact(PROMPT)
    prompt.sendline("continue")
    # Ctrl-C does nothing until the command has been read.
    while prompt.expect_exact(["Pausing", pexpect.TIMEOUT], timeout=1) == 1:
        prompt.sendintr()
    prompt.expect_exact("Paused.")
    prompt.expect_exact("endless.cu")
    prompt.close(force=True)


class Editor:
    def __init__(self, *arguments):
        self.events = queue.Queue()
        self.adapter = subprocess.Popen(
            ["lockstep", "debug", "--dap", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.channel = messaging.JsonMessageChannel(
            messaging.JsonIOStream.from_process(self.adapter), self
        )
        self.channel.start()

    def event(self, event):
        self.events.put(event)

    def ask(self, command, **arguments):
        return self.channel.request(command, arguments)

    def wait_for(self, name):
        while (event := self.events.get(timeout=PATIENCE)).event != name:
            pass
        return event.body

    def stop(self):
        thread = self.wait_for("stopped")["threadId"]
        return thread, self.ask("stackTrace", threadId=thread)["stackFrames"]

    def children(self, owner):
        found = self.ask("variables", variablesReference=owner["variablesReference"])
        return {each["name"]: each for each in found["variables"]}


@pytest.mark.parametrize("target", ["sm_80", "gfx1100"])
def test_an_editor_stops_one_thread_reads_a_member_and_steps_back(target):
    editor = Editor(str(EXAMPLE), "--target", target)
    assert editor.ask("initialize", adapterID="lockstep")["supportsStepBack"]
    editor.wait_for("initialized")
    editor.channel.request("launch")
    wanted = [{"line": 18, "condition": "threadIdx.x == 37"}, {"line": 19, "condition": "1 +"}]
    placed = editor.ask("setBreakpoints", source={"path": str(EXAMPLE)}, breakpoints=wanted)
    assert [each["verified"] for each in placed["breakpoints"]] == [True, False]
    editor.ask("configurationDone")

    thread, (frame,) = editor.stop()
    names = {each["id"]: each["name"] for each in editor.ask("threads")["threads"]}
    assert names[thread] == "block (0,0,0) thread (37,0,0)"
    assert (frame["name"], frame["line"], frame["source"]["path"]) == ("total", 18, str(EXAMPLE))
    variables = editor.children(editor.ask("scopes", frameId=frame["id"])["scopes"][0])
    assert editor.children(variables["reading"])["sensor"]["value"] == "37"
    assert (
        editor.ask("evaluate", expression="readings[5].sensor", frameId=frame["id"])["result"]
        == "5"
    )
    with pytest.raises(messaging.MessageHandlingError, match="no variable 'nothing'"):
        editor.ask("evaluate", expression="nothing", frameId=frame["id"])

    for request, lines in [
        ("stepBack", [17]),
        ("next", [18]),
        ("stepIn", [10, 18]),
        ("stepOut", [18]),
    ]:
        editor.ask(request, threadId=thread)
        stopped, frames = editor.stop()
        assert (stopped, [each["line"] for each in frames]) == (thread, lines)

    data = editor.ask("dataBreakpointInfo", name="sums[1]", frameId=frames[0]["id"])
    editor.ask("setDataBreakpoints", breakpoints=[{"dataId": data["dataId"]}])
    editor.ask("continue", threadId=thread)
    thread, _ = editor.stop()
    assert names[thread].endswith("(32,0,0)")
    assert "(inactive)" in editor.ask("evaluate", expression="-exec lanes sum")["result"]

    editor.ask("continue", threadId=thread)
    while (output := editor.wait_for("output"))["category"] != "stdout":
        pass
    assert output["output"].startswith("16 and 16")
    assert editor.wait_for("exited")["exitCode"] == 0
    editor.ask("disconnect")
    assert editor.adapter.wait(PATIENCE) == 0


def test_a_script_stops_in_the_kernel_that_it_compiles(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import lockstep, numpy\n"
        'program = lockstep.compile("""extern "C" __global__ void put(int* out) {\n'
        "  int twice = 2 * out[0];\n"
        "  out[0] = twice;\n"
        '}""")\n'
        "program.put(numpy.array([21], numpy.int32))\n"
    )
    commands = ["-ex", "break script.py:4", "-ex", "run", "-ex", "print twice"]
    printed = subprocess.check_output(
        ["lockstep", "debug", "--batch", *commands, "--", sys.executable, script], text=True
    )
    assert "$1 = 42" in printed
