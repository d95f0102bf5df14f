% Check an export's rates in MATLAB or Octave, and hand channels of your own back to Beamroom.
%   beamroom run paper --slots 3 --out run.h5
%   beamroom export run.h5 --out run.mat
%   octave own_channels.m
%   beamroom solve mine.mat --out mine.h5
load run.mat problem solution metrics
[T, N, Nt] = size(problem.direct);
L = size(problem.bs_irs, 2);

for t = 1:T
    direct = reshape(double(problem.direct(t, :, :)), N, Nt);
    irs_user = reshape(double(problem.irs_user(t, :, :)), N, L);
    bs_irs = reshape(double(problem.bs_irs(t, :, :)), L, Nt);
    H = conj(direct) + (conj(irs_user) .* exp(1i * solution.phases(t, :))) * bs_irs;
    heard = abs(H * reshape(solution.beams(t, :, :), Nt, N + 1)) .^ 2;  % column 1 is the common beam
    own = diag(heard(:, 2:end));
    sinr = own ./ (sum(heard(:, 2:end) .* ~eye(N), 2) + problem.noise_w);
    fprintf('slot %d: private SINRs differ by at most %.1e\n', t, max(abs(sinr' ./ metrics.private_sinr(t, :) - 1)));
end

% One slot of your own: no IRS, and user 1 in a 20 dB shadow. A single slot needs no T axis.
% Several may be stacked with cat(3, ...), and an array that is the same in all of them given once.
problem.direct = direct .* [0.1; ones(N - 1, 1)];
problem.irs_user = [];
problem.bs_irs = [];
problem.requests = double(reshape(problem.requests(T, :, :), N, []));
save -v7 mine.mat problem
