from beamroom_gui.launcher import main

main()
