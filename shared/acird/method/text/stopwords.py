"""Words that carry no subject. They are indexed, for phrases, but are never keywords."""

from acird.method.text.words import BREAKS, term_of

_ENGLISH = """
a about above after again against all also although am among an and another any anyone anything
are aren't as at be because been before being below between both but by can cannot can't could
couldn't did didn't do does doesn't doing don't down during each either else etc ever every for
from further had hadn't has hasn't have haven't having he her here hers herself him himself his
how however i i'm i've if in into is isn't it its itself just may me might more most much must my
myself neither no nor not now of off on once only onto or other our ours ourselves out over per re
same shall she should shouldn't since so some someone something such than that the their theirs
them themselves then there therefore these they they're they've this those though through thus to
too under until up upon us very via was wasn't we we've were weren't what when where whether which
while who whom whose why will with within without won't would wouldn't yet you you'll you're you've
your yours yourself yourselves
across almost along already always amongst anybody anywhere around become besides beyond
especially everyone everything hence i'd i'll indeed instead let's many maybe moreover mostly
nevertheless nobody none nothing often otherwise perhaps please quite rather really somehow
sometimes somewhat somewhere thereby throughout toward towards unless we'd we'll whatever whenever
whereas whereby wherein wherever whichever whoever you'd
"""
_CHINESE = """
的 了 着 著 之 及 或 与 和 跟 而 且 并 但 是 在 于 以 为 由 从 自 对 把 被 让 向 其 此 该 这 那 各 每 某
我 你 您 他 她 它 我们 你们 他们 她们 它们 也 都 就 才 又 再 还 很 更 最 不 未 没 有 无 会 能 可 得 应 要
将 已 所 者 等 个 吗 呢 吧 啊 么 谁 哪 何 如 若 则 即 因 至 到 时 后 中 上 下 内 地 过 来 去 一
以及 或者 并且 而且 但是 因为 所以 如果 虽然 由于 对于 关于 这个 那个 这些 那些 这样 那样 一个 一些
什么 哪个 哪里 哪些 哪一 怎么 如何 为何 为什么 多少 可以 没有 已经 其中 其他 之一 以下 以上 就是 还是
"""
# Particles and endings, as they stand between words in kanji or katakana.
_JAPANESE = """
の は が を に で と も へ や か な から まで より など では には とは での への との にも でも として について
における による によって のため ために という です ですか ます でした である だ する します しますか した
しました して している しています され される された されます されている できる できます ある あります いる
います なる なります この その あの これ それ どの どう こと もの また または および しかし ください
"""

# Other languages' stop words are in languages.toml, and their terms start with this mark.
STOP_MARK = "#"
STOP_TERMS = frozenset(map(term_of, (_ENGLISH + _CHINESE + _JAPANESE).split())) | BREAKS
_ENGLISH_WORDS = frozenset(_ENGLISH.split())


def is_stop_term(term: str) -> bool:
    return term in STOP_TERMS or term.startswith(STOP_MARK)


def is_english_stop_word(word: str) -> bool:
    return word.lower().replace("’", "'") in _ENGLISH_WORDS
