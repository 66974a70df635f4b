from app.channels.cli import main

main()
