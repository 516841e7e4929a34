import random
teams = [{"team": "Brazil", "rating": 1400}, {"team": "France", "rating": 1300}, {"team": "Japan", "rating": 700}, {"team": "Peru", "rating": 600}]
N = 20000

def simulate_game(t1, t2):
    return random.random() < t1["rating"] / (t1["rating"] + t2["rating"])

def simulate_round(teams):
    winners = []
    for i in range(0, len(teams), 2):
        if simulate_game(teams[i], teams[i + 1]):
            winners.append(teams[i])
        else:
            winners.append(teams[i + 1])
    return winners

def simulate_tournament(teams):
    while len(teams) > 1:
        teams = simulate_round(teams)
    return teams[0]["team"]

def main():
    counts = {}
    for i in range(N):
        winner = simulate_tournament(teams)
        if winner in counts:
            counts[winner] += 1
        else:
            counts[winner] = 1
    for team in sorted(counts, key=lambda team: counts[team], reverse=True):
        print(f"{team}: {counts[team] * 100 / N:.1f}% chance of winning")

if __name__ == "__main__":
    main()
