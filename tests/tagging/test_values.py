"""Each case is a text, an equals sign, and its value if it has one."""

import decimal
import random
import re
from datetime import date, datetime

import pytest

from latticener import Entity
from latticener.tagging.values import value_of
from latticener.tagging.values.context import value_in

CASES = {
    "DATE": """
        二〇二四年三月五日=2024-03-05 2024年3月=2024-03 3月5日=--03-05 二○二四年=2024 12号=---12
        ２０２４／３／５=2024-03-05 2024.03=2024-03 20240305=2024-03-05 25/3/2024=2024-03-25
        2024年3月5日（星期二）=2024-03-05 七月廿六日=--07-26 1970年元旦=1970-01-01 公元548年=0548
        民國113年3月5日=2024-03-05 民国元年=1912 民國一〇一年=2012 清光绪二十四年=1898
        2010年至2015年=2010/2015 2023年1-5月=2023-01/2023-05
        2024年3月5日至7日=2024-03-05/2024-03-07 2024年2月下旬=2024-02-21/2024-02-29
        2011.04--2012.04=2011-04/2012-04 2024-03-05至2024-04-01=2024-03-05/2024-04-01
        2023年第三季度=2023-07/2023-09 2023上半年=2023-01/2023-06 20世纪80年代=1980/1989
        三个月=P3M 兩週=P2W 一年半=P1Y6M 三年零六个月=P3Y6M 60日=P60D 3-5天=P3D/P5D 两月=P2M
        2月30日= 2023年2月29日= 2024年13月= 2024年3月0日= 唐朝= 50多年= 两三天= 2024年初= 农历三月=
        昨天= 去年= 本周= 三天前= 15日= 98年= 548年= 112年5月1日= 3/5/2024= 2011-12= 1980s=
        2023年12月至1月= 2015年至2010年= 康熙二十年三月= 雍正二十年= 公元前154年= 3个工作日=
        同年3月2日=--03-02 2023年前三季度=2023-01/2023-09 前三个月= 15日内=P15D 2023年内=
        明萬曆三十八年=1610 昭和20年8月15日=1945-08-15
    """,
    "TIME": """
        下午三点半=15:30 两小时=PT2H 凌晨兩點十七分=02:17 中午12点=12:00 中午1点=13:00
        九点一刻=09:15 １６：０９：０９=16:09:09 9:30pm=21:30 12AM=00:00 11时许=11:00
        晚上9:30～11:00=21:30/23:00 下午3-5点=15:00/17:00 22:00-06:00=22:00/06:00
        2024年3月5日下午3点=2024-03-05T15:00 2024年2月29日24时=2024-03-01T00:00
        晚上12点=00:00 一个半小时=PT1H30M 38分57秒=PT38M57S 零点五秒=PT0.5S 昨晚8点=20:00
        24时=24:00
        凌晨= 十点多= 25:00= 10:61= 上午15点= 三点= 3点42分= 9:00-5:00= 第35分钟= 3分53秒13=
    """,
    "MONEY": """
        人民币3.5亿元=350000000_CNY 壹仟贰佰元整=1200_CNY 9.99美元=9.99_USD
        壹萬零伍圓陸角柒分=10005.67_CNY 壹佰元零伍分=100.05_CNY 两千五=2500 一万二=12000
        五毛钱=0.5_CNY 1078万5286元=10785286_CNY 一点八九亿元=189000000_CNY
        ￥１，２００．５０=1200.5_CNY $5=5_USD HK$18,800=18800_HKD 新臺幣3萬元=30000_TWD
        50w=500000 三块五毛五=3.55_CNY 八块八=8.8_CNY
        -172.24万元=-1722400_CNY 115.1百万港元=115100000_HKD 5美元30美分=5.3_USD 50美分=0.5_USD
        3-5万元=30000/50000_CNY 5000-1万元=5000/10000_CNY 70元至220元=70/220_CNY 0元=0_CNY
        两百多万元= 三四百块= 数千万元= 千万元= 一百两= 500卢比= 三到五百元= 1,23元= 人民币5美元=
        一亿五千元= 1.2万亿元=1200000000000_CNY 美元= $3.5_million=3500000_USD
    """,
    "PERCENT": """
        百分之二十=20% 三成=30% 四成二=42% ４２．０８％=42.08% 负3%=-3% 2個百分點=2% 万分之五=0.05%
        20‰=2% 25个基点=0.25% 百分之百=100% 八五折=85% 15-20%=15%/20% 百分之五到十=5%/10%
        百万分之五=0.0005% 百分之十几= 六七成= 30%左右= 12.8=
    """,
    "PHONE": """
        138_0013_8000=+8613800138000 （010）62013366=+861062013366 +86-138-0013-8000=+8613800138000
        0044_20_7946_0958=+442079460958 (02)2345-6789=+886223456789 400-800-0088=+864008000088
        62013366= 95188= 202-495-2266= 0800_555_111= 138****5678=
    """,
    "PER": "2024年=",
}
# From Tuesday, 5 March 2024.
RELATIVE = """
    昨天=2024-03-04 大後天=2024-03-08 五天前=2024-02-29 去年=2023 去年12月3日=2023-12-03 两年后=2026
    上个月=2024-02 三个月前=2023-12 下月6号=2024-04-06 本周=2024-03-04/2024-03-10 上周日=2024-03-03
    下週一=2024-03-11 今年上半年=2024-01/2024-06 上世纪30年代=1930/1939 08年=2008 3月5日=--03-05
    2020年至今=2020/2024-03-05 昨晚8点=2024-03-04T20:00 今晚12点=2024-03-06T00:00
    九十年代=1990/1999 上月30日= 周五= 2015年前= 次日= 99999999天后= 上年=
    上季度=2023-10/2023-12
"""
# The entity is in brackets.
IN_CONTEXT = {
    "MONEY": """
        约合美金[1000元]=1000_USD USD_[5,000]=5000_USD [100万]（美元）=1000000_USD
        [3.5]亿元=350000000_CNY
        [5000]港币=5000_HKD 净利为负[3万元]=-30000_CNY [200]多万元= 几[十万元]= 卢某6[816元]=
        [221]/260/338亿元= 5美元[30元]=30_CNY [8元]一份=8_CNY [100元]美金=100_USD
        [100元]多的=100_CNY [99元]欧莱雅=99_CNY 每欧元[7.8元]=7.8_CNY -[5元]=
        這間房每坪[80萬元]=800000 這筆款項為人民幣[80萬元]=800000_CNY 大写金额为[壹萬圓]=10000_CNY
    """,
    "PERCENT": "增长率为负[5%]=-5% 甲方负[70%]的责任= 下滑–[4%]= 3%-[5%]=5% 总数[百分之十]=10%",
    "DATE": """
        农历[三月五日]= 農曆2023年[八月十五日]= 民國[38年]=1949 昭和[20年]=1945 第[3天]=
        起[15日]内=P15D
        距今[1500年]= [2000年]的历史= [18年]的时候= 预计[23年]需求= 工作[18年]=P18Y
        [两年]半，=
        [2020年]半年报=2020 毕业[两年后]去世= [两天后]，他来了= [三天后]发货=2024-03-08
        我们[三天后]见=2024-03-08 期满[六个月前]= 他[三年前]来过=2021 2018_[2017年]=2017
        [今日]内地=2024-03-05
    """,
    "TIME": "下午[3点]=15:00 晚饭后[8点]= 晚上的车[20:30]=20:30 晚上睡[8小时]=PT8H [8点]多，=",
}


def pairs(cases):
    return [case.replace("_", " ").split("=") for case in cases.split()]


@pytest.mark.parametrize("label", CASES)
def test_values(label):
    expected = {text: value or None for text, value in pairs(CASES[label])}
    assert {text: value_of(text, label) for text in expected} == expected


@pytest.mark.parametrize("today", [date(2024, 3, 5), datetime(2024, 3, 5, 23)])
def test_relative_dates_count_from_the_day_that_is_given(today):
    expected = {text: value or None for text, value in pairs(RELATIVE)}
    assert {text: value_of(text, "DATE", today) for text in expected} == expected


@pytest.mark.parametrize("label", IN_CONTEXT)
def test_the_words_beside_an_entity_complete_its_value_or_put_it_in_doubt(label):
    def value(marked):
        start, end = marked.index("["), marked.index("]") - 1
        text = re.sub(r"[\[\]]", "", marked)
        return value_in(text, Entity(start, end, label, text[start:end]), date(2024, 3, 5))

    expected = {text: value or None for text, value in pairs(IN_CONTEXT[label])}
    assert {text: value(text) for text in expected} == expected


def test_layout_changes_no_value():
    assert value_of("2024 年 3\u200b 月\n5 日", "DATE") == "2024-03-05"
    assert value_of("2024-03-05 15:30", "TIME") == "2024-03-05T15:30"


def test_the_callers_decimal_context_rounds_nothing():
    with decimal.localcontext(prec=3):
        assert value_of("123456.78万元", "MONEY") == "1234567800 CNY"


def test_spliced_texts_raise_nothing_and_give_plain_values():
    chance = random.Random(0)
    texts = [text for cases in [*CASES.values(), RELATIVE] for text, _ in pairs(cases)]
    for _ in range(500):
        one, other = chance.sample(texts, 2)
        text = one[: chance.randint(0, len(one))] + other[chance.randint(0, len(other)) :]
        for label in CASES:
            assert (value_of(text, label, date.max) or "").isascii()
