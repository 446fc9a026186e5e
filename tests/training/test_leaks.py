import pytest

from latticener.training.distillation.leaks import HeldOut

HELD_OUT = [
    "张伟在2019年去了Apple公司工作。他说，这是一个很好的决定！",
    "北京欢迎你",
    "😀",
    "好。很好。非常好。真是太好了。",
]


@pytest.mark.parametrize(
    ("raw", "kept", "dropped"),
    [
        ([HELD_OUT[0]], [], 2),
        (["北京歡迎你"], [], 1),
        (["北京欢迎你！", "上海欢迎你"], ["上海欢迎你"], 1),
        (["下雨了。张伟在2019年去了Apple公司工作。天晴了。"], ["下雨了。", "天晴了。"], 1),
        (["\ufeff张伟 在 ２０１９ 年 去了 APPLE 公司 工作 ."], [], 1),
        (["17\t转发：张伟在2019年去了Apple公司工作//好消息"], [], 1),
        (
            ["下雨了。张伟在2019\n年去了Apple", "", "公司工作。天晴了。"],
            ["下雨了。", "天晴了。"],
            3,
        ),
        (["2019年去了Apple公司"], [], 1),
        (["好，很好，非常好，真是太好了"], [], 1),
    ],
)
def test_a_held_out_sentence_is_dropped_however_it_is_written(raw, kept, dropped):
    assert HeldOut(HELD_OUT).cut_from(raw) == (kept, dropped)


def test_text_that_only_resembles_one_stays_whole():
    raw = ["李敏在2019年去了Apple公司实习。北京欢迎你们！“真的？”他问", "张伟", "……", "👍"]
    assert HeldOut(HELD_OUT).cut_from(raw) == (raw, 0)
