"""Tells Markdown's **张伟** from the masks of 张**与李**, which a model knows as names."""

from latticener import lazy
from latticener.text.reading import Reading

# The commonest surnames, but for those that are also words that come before a name, as 于 is
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁"
    "卢姚沈钟姜崔谭陆范汪廖石金韦贾夏邹熊孟秦邱侯江尹薛闫雷段史陶贺毛郝顾龚邵覃钱戴严莫孔汤"
)
_PAIR = lazy.pattern(
    rf"((?<![{_SURNAMES}*\dA-Za-z])\*\*|(?<!`)`)[^\s*`、，。；）][^*`\n]{{1,500}}+(\1)(?![*`])"
)


def without_emphasis(text: str) -> Reading:
    pairs = _PAIR.finditer(text) if "**" in text or "`" in text else ()
    return Reading(text, text).edited((*pair.span(n), "") for pair in pairs for n in (1, 2))
