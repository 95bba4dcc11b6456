"""JupyterLab can send widgets' messages to a subshell. tests/browser runs both kernels with that off."""

from support.lab import COUNTING_CHAT, Lab

SUBSHELL_SETTINGS = {
    "@jupyterlab/apputils-extension/kernels-settings": {"commsOverSubshells": "perCommTarget"}
}


def test_ipykernel_6_has_no_subshells_and_works_when_they_are_asked_for(tmp_path, page):
    ask_cell = 'import ipykernel; print(chat.ask("Book it").finish_reason, runs, ipykernel.__version__)'
    with Lab(tmp_path, SUBSHELL_SETTINGS).run_server() as lab:
        lab_page = lab.open(page, COUNTING_CHAT, ask_cell, kernel="ipykernel6")
        lab_page.run_all()
        lab_page.get_button("Approve").click()
        lab_page.expect_cell_output(1, "STOP [3] 6.31")
        assert lab_page.evaluate("runs") == [3]
