"""The small words of a request, without case or accents. They tell names and titles from what surrounds them."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


GRAMMAR = _set(
    """a about after again all also am an and any are as at be before between but by can could did do does for from
    had has have he her him his how i if in instead into is it its just know ll m me more my no not of off on one only
    or our please re regarding s she should so some t than that the their them then there these they this those to too
    up us ve was we were what whats when where whether which who why with would you your acerca ahora al algo algun
    alguna antes como con cual cuales cuando de del desde despues donde e el ella en entre es esa ese eso esta este
    esto favor ha han hasta hay la las le les lo los mas mejor mi mis nos o para pero por porfa que quien se si sin
    sobre solo su sus tambien te tengo tiene tu un una y ya yo"""
)
CALENDAR = _set(
    """monday tuesday wednesday thursday friday saturday sunday today tomorrow tonight yesterday next last week month
    morning afternoon evening noon lunes martes miercoles jueves viernes sabado domingo hoy manana ayer pasado proximo
    proxima semana mes tarde noche mediodia january february march april may june july august september october
    november december clock hora horas hour hours minutos minutes media half"""
)
ERRANDS = _set(
    """add answer ask asking book cancel cc copy copying email emails explain find inbox invite invitation let letting
    link mail mails meet meeting meetings message messages move note please put remind reminding reply respond room
    say saying schedule send set subject teams tell telling thank thanking thanks write zoom calendar call free
    available agenda asunto avisa avisale avisando busca calendario cita copia copiando correo correos diciendo
    diciendole dile diles enlace invita invitacion libre libres disponible llamada mensaje mensajes pidele pidiendo
    pidiendole pon preguntale preguntando preguntandole reserva reunion reuniones sala videollamada gracias"""
)
COMMON = GRAMMAR | CALENDAR | ERRANDS

# Words with which people ask for things, and which describe no mail or meeting in particular.
REQUESTS = _set(
    """anything appointment appointments arrange arrived attend back block bring cannot change check clock coming
    create d delay delete diary drop earlier event events everything forward get give got hey hi important later
    latest let like list look looks make need new newest o organise organize out planned postpone push read received
    recent reschedule search see sent shift show since slot something summarise summarize summary time unread
    until want won wrote
    abre adelanta adelantar agendar agendame anula anular aplaza aplazar apunta apuntame atrasa bandeja bloquea
    bloquear bloqueame borra cambia cambiar cancela cancelala cancelar citas contesta contestale contestar convoca
    crea crear dame dice dijo dime elimina ensename entrada enviado envio escribio escrito evento eventos gustaria haz
    hazme hola hueco ir lee leeme leer leidos llegado llegaron mira mover muestra muestrame mueve muevela necesito
    nuevo nuevos organiza pasa pasala pasar ponme pospon posponer programa puedes puedo quiero recibi recibido
    recibidos reciente reprograma reservame responde respondele responder resume resumeme resumen retrasa retrasala
    retrasar reunirme suspende todo todos ultimo ultimos ver viene"""
)
