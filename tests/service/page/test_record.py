"""The page keeps the doctor's work, puts documents in order, and keeps what matters in view. In Chromium."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

LATER = "Review: BP 170/90, GCS 6."
OTHER = "81M. BP 170/90, GCS 14. CT: right cerebellar haemorrhage, 4 mL."
ROUTINE = "The ward round found the bed rails raised and the family informed.\n" * 30
CHINESE = re.compile(r"^[^A-Za-z]*[\u4e00-\u9fff](?!.*[a-z]{5})", re.DOTALL)  # A suffix such as .docx may follow.


def answered(doctor, note):
    doctor.paste(note)
    doctor.enter("#answer-volume_ml", "35")
    expect(doctor.find("#finding-volume_ml")).to_have_text("clot volume 35 mL (set by the doctor)")


def copied(doctor, button="#copy"):
    doctor.find(button).click()
    return doctor.page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("press", ["click", "tap"])
def test_one_press_of_a_button_is_enough_after_typing_a_time(visit, server, note, press):
    doctor = visit(server, has_touch=True)
    doctor.find(".examples").wait_for()
    doctor.paste(note)
    doctor.find("#add").click()
    doctor.page.keyboard.insert_text(LATER)
    doctor.find("#time").fill("2026-03-01 09:10")
    doctor.find("#time-2").fill("2026-03-01 12:30")
    getattr(doctor.find("#submit"), press)()
    expect(doctor.find("#finding-gcs")).to_have_text("GCS 6")


def test_answers_outlast_an_edit_a_paste_a_file_and_a_refused_file(doctor, note):
    answered(doctor, note)
    for typed in " ", "\nSodium 139.":
        doctor.find("#edit").click()
        doctor.page.keyboard.insert_text(typed)
        expect(doctor.find("#plan")).to_be_empty()
        expect(doctor.find("#corrections")).to_contain_text("35")
        doctor.find("#submit").click()
        doctor.wait()
    doctor.paste("INR 1.1.", wait=False)
    doctor.find("#submit").click()
    doctor.wait()
    doctor.open({"scan.pdf": b"%PDF-1.7", "labs.txt": b"Platelets 210."})
    expect(doctor.find("#error")).to_contain_text("scan.pdf: This file is empty, damaged")
    doctor.find("#submit").click()
    doctor.wait()
    doctor.drop("scan.pdf", b"%PDF-1.7")
    expect(doctor.find("#error")).to_be_visible()

    assert doctor.find(".document .note").all_text_contents() == [f"{note} \nSodium 139.", "INR 1.1.", "Platelets 210."]
    expect(doctor.find("#finding-volume_ml")).to_have_text("clot volume 35 mL (set by the doctor)")
    expect(doctor.find("#finding-sodium_mmol_l, #finding-inr, #finding-platelets, #diagnosis")).to_have_count(4)
    expect(doctor.find(".conflict")).to_have_count(0)


def test_new_patient_and_a_removal_can_be_undone_and_a_stranger_is_not_merged(doctor, note):
    answered(doctor, note)
    doctor.paste(OTHER, wait=False)
    doctor.find("#edit").click()
    doctor.find("#submit").click()
    expect(doctor.find("#error")).to_contain_text("may be two patients'")
    doctor.page.get_by_role("button", name="This is a new patient").click()
    expect(doctor.find("#diagnosis")).to_contain_text("cerebell")
    expect(doctor.find("#corrections, #note-2")).to_have_count(0)

    doctor.find("#bring-back").click()
    expect(doctor.find("#finding-volume_ml")).to_contain_text("35 mL (set by the doctor)")
    doctor.find("#clear").click()
    expect(doctor.find("#text")).to_have_value("")
    doctor.find("#bring-back").click()
    doctor.wait()
    doctor.page.get_by_label("Remove: Document 1").click()
    doctor.find("#put-back").click()
    expect(doctor.find("#finding-volume_ml")).to_contain_text("35 mL (set by the doctor)")
    assert doctor.find(".document .note").all_text_contents() == [note]

    doctor.find("#edit").click()
    doctor.find("#text").fill(OTHER)
    doctor.find("#submit").click()
    expect(doctor.find(".conflict")).to_contain_text("Is this the same patient? The record now says: age 81")


def test_a_newer_value_against_an_older_answer_is_shown_until_it_is_settled(doctor, note):
    doctor.paste(note)
    doctor.enter("#time", "2026-03-01 09:00")
    doctor.wait()
    doctor.correct("gcs", "14")
    expect(doctor.find("#finding-gcs")).to_contain_text("set by the doctor")
    expect(doctor.find(".conflict")).to_have_count(0)

    doctor.add(LATER, "2026-03-01 10:00")
    warning = "The record now says: GCS 6. The plan still uses your earlier answer: GCS 14"
    expect(doctor.find(".conflict")).to_contain_text(warning)
    expect(doctor.find(".conflict")).to_contain_text("By the record · Airway: Intubate")
    expect(doctor.find("#trend-gcs")).to_have_accessible_name("GCS 12 → 6")
    assert warning in copied(doctor)
    assert warning in copied(doctor, "#copy-orders")
    doctor.page.get_by_role("button", name="Keep my answer").click()
    expect(doctor.find(".conflict")).to_have_count(0)

    doctor.add("GCS 6.", "2026-03-01 11:00")
    doctor.page.get_by_role("button", name="Use the record").click()
    expect(doctor.find("#finding-gcs")).to_have_text("GCS 6")
    doctor.find("#head-decision-airway").click()
    expect(doctor.find("#working-decision-airway .excerpt").first).to_have_text("Document 3 · 2026-03-01 11:00 GCS 6.")
    expect(doctor.find("#note-3 .lit")).to_have_text("GCS 6")


def test_no_time_is_given_in_silence(doctor, note):
    doctor.page.clock.set_fixed_time("2026-03-01T23:40:00")
    doctor.paste(note)
    doctor.page.clock.set_fixed_time("2026-03-02T00:30:00")
    doctor.add(LATER)
    expect(doctor.find("#entry-untimed")).to_contain_text("No time on document 1, 2")
    expect(doctor.find("#finding-gcs")).to_contain_text("uncertain")
    assert [field.input_value() for field in doctor.find(".time").all()] == ["", ""]

    doctor.page.get_by_role("button", name="Use 00:30").click()
    expect(doctor.find("#finding-gcs")).to_have_text("GCS 6")
    expect(doctor.find("#entry-placed")).to_contain_text("put first, at 2026-03-01 23:40, when it was added")
    doctor.enter("#time", "2310")
    expect(doctor.find("#time")).to_have_value("2026-03-01 23:10")
    expect(doctor.find("#entry-placed, #entry-untimed")).to_have_count(0)

    doctor.enter("#time", "3/4/2026")
    expect(doctor.find("#error")).to_contain_text("The time of document 1 cannot be read")
    doctor.enter("#time", "2026-03-02 09:00")
    expect(doctor.find("#finding-gcs")).to_have_text("GCS 12")
    expect(doctor.find(".document").first).to_contain_text("This time is still to come")


def test_every_refusal_on_the_chinese_page_is_in_chinese(visit, server, note):
    doctor = visit(server, locale="zh-CN")
    doctor.find(".examples").wait_for()
    reason = doctor.find("#error span")
    for name, data, cause in (
        ("1.jpg", b"\xff\xd8\xff" + bytes(1_000_000), "扫描件或照片"),
        ("2.pdf", b"%PDF-1.7" + bytes(range(256)), "已损坏"),
        ("3.jsonl", b'{"text": "a", "spans": []}\n{"text', "第2行"),
    ):
        doctor.open({name: data})
        expect(reason).to_contain_text(cause)
        assert CHINESE.match(reason.text_content().removeprefix(name))
    doctor.find("[data-view=plan]").click()
    for status in 401, 413, 429, 500:
        doctor.page.route(
            "**/page/sheet", lambda route, _, s=status: route.fulfill(status=s, json={"detail": "header"})
        )
        doctor.paste(note, wait=False)
        if status == 401:
            expect(doctor.find("#token")).to_be_focused()
            doctor.page.keyboard.press("Escape")
        expect(reason).to_have_text(CHINESE)
        doctor.find("#clear").click()


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_print_is_nine_points_or_more_and_crosses_what_to_avoid(visit, server, locale):
    doctor = visit(server, locale=locale)
    doctor.page.get_by_role("button", name=re.compile("Thalamic|丘脑")).click()
    doctor.wait()
    doctor.add("Haematemesis. Cirrhosis with varices. Hb 68 g/L, INR 1.7, platelets 62.")
    pages = [page.get_textpage() for page in pypdfium2.PdfDocument(doctor.page.pdf(format="A4"))]
    texts = [one for page in pages for one in page.page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])]
    assert min(one.get_font_size() * abs(one.get_matrix().a) for one in texts) >= 8.99
    assert re.search(r"✗\s*(Avoid labetalol|避免.{0,3}拉贝洛尔)", "".join(page.get_text_range() for page in pages))


def test_on_a_phone_the_plan_and_the_words_behind_an_item_are_in_view(visit, server, note):
    doctor = visit(server, viewport={"width": 390, "height": 844})
    doctor.find(".examples").wait_for()
    doctor.paste(ROUTINE + note)
    expect(doctor.find("#diagnosis")).to_be_in_viewport(ratio=1)
    expect(doctor.find("#head-decision-surgery")).to_be_in_viewport(ratio=1)
    doctor.find("#head-decision-reversal").click()
    expect(doctor.find(".excerpt .lit", has_text="apixaban")).to_be_in_viewport(ratio=1)
    doctor.add(LATER)
    expect(doctor.find("#diagnosis")).to_be_in_viewport(ratio=1)
    assert doctor.find("body, #bar, #view-plan").evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")


def test_on_a_laptop_the_evidence_and_the_focus_are_in_view(visit, server, note):
    doctor = visit(server, viewport={"width": 1280, "height": 800})
    doctor.find(".examples").wait_for()
    doctor.paste(ROUTINE + note + ROUTINE)
    doctor.correct("gcs", "7")
    doctor.find("#head-decision-reversal").click()
    expect(doctor.find("#note .lit", has_text="apixaban")).to_be_in_viewport(ratio=1)
    expect(doctor.find("#head-decision-reversal")).to_be_in_viewport()

    doctor.find("#plan > footer").scroll_into_view_if_needed()
    doctor.page.get_by_label("Undo: GCS").press("Enter")
    expect(doctor.find("#finding-gcs")).to_have_text("GCS 12")
    expect(doctor.find(":focus")).to_be_in_viewport(ratio=1)


def test_the_list_of_allergies_holds_drugs(doctor, note):
    doctor.paste(note)
    doctor.find("#add-finding").click()
    doctor.enter("dialog [type=search]", "drug allergies")
    offered = doctor.find("#set-allergies option").evaluate_all("all => all.map(one => one.value)")
    assert {"nicardipine", "cephalosporin"} <= set(offered)
    assert not {"intubation", "resuscitation", "any_medicine"} & set(offered)
    doctor.find("#set-allergies").select_option("penicillin")
    doctor.page.get_by_role("dialog").get_by_role("button", name="Set", exact=True).click()
    expect(doctor.find("#finding-allergies")).to_have_text("drug allergies penicillin (set by the doctor)")


def test_the_course_is_charted_and_reaches_the_copy(doctor):
    doctor.page.get_by_role("button", name="the clot grows").click()
    chart = doctor.page.get_by_role("button", name="GCS 15 → 13 → 9")
    expect(chart.locator("text")).to_have_text(["9", "13", "15", "09:10", "12:15"])
    dots = chart.locator("circle").evaluate_all("all => all.map(one => [one.cx, one.cy].map(at => at.baseVal.value))")
    (x0, y0), (x1, y1), (x2, y2) = dots
    assert ((x1 - x0) / (x2 - x0), (y1 - y0) / (y2 - y0)) == pytest.approx((80 / 185, 2 / 6), abs=0.001)
    chart.click()
    expect(doctor.find("#documents .lit")).to_have_text(["GCS 15", "GCS 13", "GCS 9"])
    expect(doctor.find("#entry-change-evacuation")).to_contain_text("clot volume 14 mL → 42 mL")
    expect(doctor.find("#course .overdue").first).to_contain_text("due by")
    for part in "Document 3 2026-03-01 12:15", "GCS 15 → 13 → 9", "overdue":
        assert part in copied(doctor)
