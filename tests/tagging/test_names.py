from geocore import Record, Span
from geocore.tagging.names import Lesson, NameMemory


def lesson(text, *names, label="PLACE"):
    return Lesson(Record(text, [Span(text.index(n), text.index(n) + len(n), label) for n in names]), ())


def suggested(memory, text, spans=()):
    return [text[span.start : span.end] for span in memory.apply(text, list(spans))]


def test_a_labelled_name_is_suggested_until_it_is_rejected():
    memory = NameMemory()
    assert memory.learn({task: lesson("去过蓝鲸湾", "蓝鲸湾") for task in range(20)}) == {"蓝鲸湾"}
    assert suggested(memory, "又到蓝鲸湾去") == ["蓝鲸湾"]
    assert memory.learn({20: lesson("蓝鲸湾是一首歌")}) == {"蓝鲸湾"}
    assert suggested(memory, "又到蓝鲸湾去") == []


def test_an_edit_or_a_deletion_takes_a_name_back():
    memory = NameMemory()
    memory.learn({1: lesson("蓝鲸湾到白鹭洲", "蓝鲸湾"), 2: lesson("青石巷", "青石巷")})
    assert memory.learn({1: lesson("蓝鲸湾到白鹭洲", "白鹭洲"), 2: None}) == {"蓝鲸湾", "白鹭洲", "青石巷"}
    assert suggested(memory, "蓝鲸湾白鹭洲青石巷") == ["白鹭洲"]


def test_single_characters_numbers_and_words_that_are_often_not_labelled_do_not_qualify():
    memory = NameMemory()
    memory.learn({1: lesson("在医院工作"), 2: lesson("返深后回家，到12号的医院", "深", "家", "12号", "医院")})
    assert suggested(memory, "返深后回家，到12号的医院") == []


def test_a_name_never_cuts_a_number_or_a_longer_name_that_the_model_is_sure_of():
    memory = NameMemory()
    memory.learn({1: lesson("1月2日到武汉", "1月2日", "武汉"), 2: lesson("武汉市第一医院", "武汉市第一医院")})
    assert suggested(memory, "11月2日到武汉协和医院", [Span(6, 12, "PLACE", 0.9)]) == ["武汉协和医院"]
    assert suggested(memory, "1月2日到武汉") == ["1月2日", "武汉"]


def test_a_taught_name_is_cut_out_of_a_span_of_another_kind():
    memory = NameMemory()
    memory.learn({1: lesson("翠微澜庭3栋", "翠微澜庭", label="PLT")})
    found = memory.apply("文三路翠微澜庭", [Span(0, 7, "LOC", 0.8)])
    assert [span.key for span in found] == [(0, 3, "LOC"), (3, 7, "PLT")]
