from streamlit.testing.v1 import AppTest


def page():
    from apps.dashboard.views.resolve import show

    show()


def counts(app):
    return [metric.value for metric in app.metric[:3]]


def test_a_choice_settles_that_address_and_on_request_those_like_it():
    app = AppTest.from_function(page, default_timeout=30).run()
    table = "编号,去处\n1,朝阳区建国路\n2,朝阳区建国路\n3,湖南省武汉市洪山区\n4,杭州西湖区\n5,朝阳区光华路\n"
    app.file_uploader(key="resolve_file").upload("orders.csv", table.encode()).run()
    assert app.multiselect[0].value == ["去处"]
    assert counts(app) == ["1", "3", "1"]
    assert [box.options for box in app.selectbox] == [
        ["北京市朝阳区", "吉林省长春市朝阳区"],
        ["湖北省武汉市洪山区", "湖南省"],
    ]

    app.selectbox[0].select("北京市朝阳区").run()
    assert counts(app) == ["3", "1", "1"]
    assert list(app.dataframe[0].value["detail"][:2]) == ["建国路", "建国路"]
    app.button[0].click().run()
    assert counts(app) == ["4", "0", "1"]

    app.selectbox[0].set_value(None).run()
    app.text_input(key="resolve_within").set_value("长春").run()
    assert list(app.dataframe[0].value["city"]) == ["长春市", "长春市", "武汉市", "杭州市", "北京市"]
