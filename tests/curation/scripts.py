"""The questions that these tests ask, and the scripted model's replies."""

from tests.support.team import call, plan, task

HR, IT, FINANCE = "hr@example.com", "it@example.com", "finance@example.com"
DOGS = {
    "employee@example.com": "Can I bring my dog to the office?",
    "manager@example.com": "¿Puedo traer a mi perro a la oficina?",
    "itzel.montiel@example.com": "Are dogs allowed in the office?",
}
FOURTH = "¿Se admiten perros en la oficina?"
WELCOME = "Dogs are welcome on Fridays. Keep them on a lead."
LAPTOP = "Open a ticket, my laptop is broken"


def unanswered(model, question, **planned):
    model.says("supervisor", plan(task("documents", question), **planned))
    model.says("documents", call("report", findings=[]))
    return question


def ticket(model, text=LAPTOP, group="it"):
    model.says("supervisor", plan(task("escalations", text, writes=["ask_person"])))
    model.says("escalations", call("ask_person", group=group))
    return text
