"""Telling whether a user's turn corrects the agent, in English or Chinese.

People rarely say "remember". They contradict, forbid, ask why, or just say how it is done here.
"""

import re

MAX_CHARACTERS = 600  # a correction comes first; the rest of a long turn is pasted material

# Taken out before cues are sought: quotations, pasted output, and idioms that only look negative.
_ASIDE_EN = r"""
    ```[\s\S]*?(?:```|$) | "[^"\n]*" | “[^”\n]*”
  | ^\s*(?:\w*(?:error|warning|exception)|failed|fatal|hint|traceback|npm\ (?:warn|err))\b[:!\ ].*
  | ^\s*(?:expected|received|actual):.*
  | ^\s*(?:/|--)\w.* | ^\s+at\ .* | ^\s*\d+:\d+\ .*
  | \bno\ (?:problem|worries|thanks?|rush|hurry|idea|notes|pref\w+|objections?|need|change\w*)\b
  | \bnot\ (?:bad|yet|sure|really|urgent|that\ i|a\ problem|at\ all|now)\b | \bwhy\ not\W*$
  | \bnever\ ?mind\b | \bdon't\ (?:worry|mind|know|think|care|understand|remember|get)\b
  | \bi\ (?:was|am|'m)\ wrong\b | \bi'm\ wrong\b | \bi\ (?:always|never|keep)\ \w+
  | \bwhat(?:'s|\ is|\ went)\ wrong\b
"""
_START = r"(?:^|[.!?;:,]\s+|\n)(?:(?:please|and|but|so|just|also|hmm+|ok|okay|oh),?\s+)*"
_CUES_EN = rf"""
    ^\W*(?:no+|nope|nah|wrong|ugh|argh|incorrect)\b\W*\w | ^\W*(?:wrong|incorrect|stop)\W*$
  | {_START}(?:don't|do\ not|never|always|stop|quit|avoid|only|not|nothing|too\ \w+|way\ too
      |should(?:n't)?\ (?:be|have|use)|undo|prefer|wait,\ (?:no|stop|why|that))\b
  | \b(?:revert|undo|roll\ back)\ (?:that|it|this|those|the\ last|your)\b
  | \b(?:put|change|switch)\ (?:\S+\ ){{1,3}}back\b
  | \bi\ (?:meant|said|asked|told\ you|already|only\ (?:want|need)|didn't\ (?:ask|say|mean|want))\b
  | \bi(?:'d|\ would)\ (?:rather|prefer)\b | \bi\ (?:prefer|don't\ want|wanted)\b
  | \byou(?:'ve|\ have)?\ (?:just\ |still\ |also\ )?(?:forgot|missed|broke|skipped|ignored|left
      |deleted|removed|overwrote|committed|changed|edited|used|keep|didn't|haven't|never|shouldn't
      |should\ have|can't|misunderstood|misread|made\ (?:that|it)\ up)
  | \byou(?:'re|\ are)\ (?:wrong|off|not|still|using|editing|looking|in\ the\ wrong|supposed)
  | \byou'll\ (?:break|lock|lose|kill|wipe) | \b(?:why\ (?:did|would|are)|who\ told)\ you\b
  | \bdid\ you\ (?:actually|even)\b
  | \b(?:that|this|it|they|those)(?:'s|'re|\ is|\ are|\ was)\ (?:still\ )?(?:not|wrong|incorrect
      |backwards|different|generated|outdated|the\ wrong|the\ old|too\ \w+)\b
  | \b(?:that|this|it)\ (?:isn't|wasn't|should\ be|has\ to\ be|must\ be)\b | \bis\ not\ \w+ing\b
  | \bstill\ (?:broken|fails?|failing|wrong|doesn't|not|the\ same)\b | \bthe\ wrong\b
  | ,\ not\ \w | \b(?:instead|the\ other\ (?:one|way))\b | \b(?:is|are|was)\ deprecated\b
  | \bwe\ (?:don't|do\ not|never|always|only|still|use|call|no\ longer|stopped|moved|switched)\b
  | \bour\ (?:\w+\ ){{1,3}}(?:is|are|starts?|uses?|lives?|means?)\b
  | \b(?:is|are)\ (?:always|never)\b | \b(?:don't|doesn't)\ count\b
  | \bin\ (?:this|our)\ (?:repo|codebase|project|team)\b
  | \b(?:goes|go|lives?|belongs?)\ (?:in|into)\b
  | \b(?:from\ now\ on|next\ time|going\ forward|in\ (?:the\ )?future|remember\ (?:that|this|to))\b
  | \b(?:second|third|fourth|last)\ time\b | \bhow\ many\ times\b
  | \b(?:ask|check)\ (?:\S+\ ){{0,3}}(?:before|first)\b
"""
_ASIDE_ZH = r"""
    “[^”\n]*” | 「[^」\n]*」 | 没错 | 不错 | 没问题 | 不用[了谢管] | 要不要 | 对不对 | 是不是
  | 行不行 | 能不能 | 用不用 | 别[的人处]
  | [特区分级类识告性差个辨]别 | 不要紧 | 别客气 | 别急 | [报出]错
"""
_CUES_ZH = r"""
    (?:^|[，。！？,.!?\s])(?:你|这|这个|那|都|先|请|千万|\w\w(?=不对))?
      (?:不对|不是|不行|不要|不能|不准|不许|不该|不可以|禁止|别|错了|停|应该[是用]|必须|只[要能改用])
  | [搞弄写用改理解看算记]错 | 反了 | 漏了 | 少了 | 忘了 | 还是(?:不|没|错|有问题)
  | 改回 | 撤[销回] | 又[没忘错把]
  | 我(?:要|说|指|问)的是 | 我的意思是 | 我没[让说叫] | 谁让你 | 你怎么 | 为什么要 | 怎么又
  | 说过 | 说了 | 第[二三四]次 | 以后 | 下次 | 今后 | 记住 | 一律 | 统一用 | 而不是
  | 都[走用要得]
  | (?:我们|咱们)(?:这[里边]|项目|团队)?(?:不|都|只|用|一直|是) | (?:项目|仓库|这里|里)(?:是?用|不)
  | 太\w{1,3}了[，,] | 用[^，。？]{1,20}[啊呀]$ | [用写说](?:中文|英文)
"""
# A question, or a task about what some code should do, is no verdict on the agent's work.
_NO_VERDICT = r"""
    ^(?:what|where|when|how|which|is|are|does|can|could|should|would|why\ (?:is|do|does))\b
      (?!.*\byou\ (?:not|stop)|\ many\ times)[^.!]*\?\W*$
  | ^(?:write|add|create|implement|build|make|translate|find|list|show|explain)
      \ (?:an?|the|me|all)\b[^.!,]*$
"""
_ADMISSION = r"""
    ^\W*(?:sorry|i'm\ sorry|apolog|my\ (?:mistake|bad)|you(?:'re|\ are)\ (?:absolutely\ )?right
      |good\ catch|oops|i\ (?:misread|misunderstood|should(?:n't)?\ have)
      |抱歉|对不起|你说得对|是我|确实|我[理搞弄]\w?错)
"""
# With no cue at all, a plain statement corrects if the agent had just acted, or then amends.
_REPORT = r"""
    ^i(?:'ve|\ have)?\ (?:also\ )?(?:\S+ed|put|made|wrote|set|ran|left|kept|cast|built|sent|split)\b
  | ^我[^？?]*(?:了|用|的是)
"""
_AMENDMENT = r"""
    ^(?:i'll\ |\w+,\ i'll\ )?(?:switch|replac|chang|mov|rewrit|revert|restor|undo|renam|correct)
  | \binstead\b | 改[成用为回] | 换[成用回] | 恢复 | 还原 | 去掉 | 补上 | 重新
"""
_NO_STATEMENT = r"""
    [?？吗呢]\W*$ | ^\W*$ | ^_
  | ^(?:yes|yep|yeah|ok|okay|sure|now|next|then|also|and|let's|go\ ahead|continue|cool|fine|wow
      |what|how|where|when|which|can|could|we\ need|i\ (?:need|want|think|like|see)|fyi|hold\ on)\b
  | ^(?:please\ )?(?:add|write|create|make|run|start|try|send|show|find|take|open|commit|push|merge
      |deploy|ship|translate|explain|summari[sz]e|update|fix|do|give|check|look|tell|rename|move
      |change|remove|delete|switch|replace|revert)\b
  | \b(?:thanks?|thx|good|great|nice|neat|perfect|better|lgtm|love|works|anymore|you're\ right)\b
  | ^(?:好|行|嗯|对|是的|可以|继续|接着|再|然后|帮我|把|给|加|写|提交|顺便|下一|\s)
  | 谢 | 挺好 | 吧$
"""


def is_correction(turn: str, before: str = "", after: str = "") -> bool:
    """Whether a turn reads as a correction. What the agent said around it helps, where known."""
    text, before, after = (
        t[:MAX_CHARACTERS].lower().replace("’", "'") for t in (turn, before, after)
    )
    text = re.sub(r"\b(do|did|is|does)nt\b", r"\1n't", text.strip())
    if not text.isascii():  # each table is compiled only when needed, since a hook waits on it
        text = re.sub(_ASIDE_ZH, " ", text, flags=re.VERBOSE)
        if _has(_CUES_ZH, text):
            return True
    text = re.sub(_ASIDE_EN, "_", text, flags=re.VERBOSE | re.MULTILINE)
    if _has(_ADMISSION, after) or (_has(_CUES_EN, text) and not _has(_NO_VERDICT, text)):
        return True
    return (_has(_REPORT, before) or _has(_AMENDMENT, after)) and not _has(_NO_STATEMENT, text)


def _has(cues: str, text: str) -> bool:
    return bool(text and re.search(cues, text, re.VERBOSE))
